#include "core/kinds/classes/input/layouts.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/import_accidents.h"
#include "core/ingest/skipped_names.h"
#include "core/ingest/time_column.h"
#include "core/kinds/classes/input/count_sheet.h"
#include "core/kinds/classes/misreadings/wide_sheet.h"

namespace crowd {
namespace {

constexpr std::size_t kNoColumn = ~std::size_t{0};

class LayoutReader {
 public:
  LayoutReader(const VoteScan& scan, InputProblems& problems)
      : scan_(scan),
        columns_(scan.columns),
        problems_(problems),
        headers_({columns_.id(), columns_.layout == SourceLayout::long_table ? columns_.worker : "",
                  columns_.label}),
        skipped_items_(scan.rules.skip_items, CaseRule::keep, scan.runtime),
        skipped_workers_(scan.rules.skip_workers, scan.rules.worker_case, scan.runtime),
        times_(scan.source, columns_.time, scan.options.text("date_order")) {}

  std::uint64_t read() && {
    if (columns_.layout == SourceLayout::long_table) {
      read_long();
    } else if (columns_.layout == SourceLayout::counts) {
      read_counts();
    } else {
      read_sheet();
    }
    headers_.report(problems_);
    if (columns_.has_row_ids) doubt_header();
    return headers_.count();
  }

 private:
  // Scans `list` and the columns that every layout has, and calls add_votes(row, id, collector,
  // time) for each row that skips(row, id) lets through.
  template <class Skips, class AddVotes>
  void scan(std::vector<std::string> list, const Skips& skips, const AddVotes& add_votes) {
    const auto select = [&](const std::string& column) {
      if (!column.empty()) list.push_back(column);
      return column.empty() ? kNoColumn : list.size() - 1;
    };
    const bool counts_rows = columns_.has_row_ids && !scan_.source.has_rowid();
    const std::size_t id_at = counts_rows ? kNoColumn : select(columns_.id());
    const std::size_t by_at = select(columns_.by);
    const std::size_t time_at = select(columns_.time);
    const std::size_t gold_at = select(columns_.gold);
    const std::size_t item_columns_at = list.size();
    for (const ItemColumns::Name& name : columns_.of_items) select(name.column);
    Collector* const only = by_at == kNoColumn ? &scan_.collector_for({}) : nullptr;
    Value row_number = 0;
    scan_.source.scan(list, [&](Row row) {
      if (counts_rows) row_number = row_number.integer() + 1;
      const Value& id = counts_rows ? row_number : row[id_at];
      if (skips(row, id)) return;
      Collector& collector = only != nullptr ? *only : scan_.collector_for(row[by_at]);
      add_votes(row, id, collector, time_at == kNoColumn ? Value() : times_.read(row[time_at]));
      if (gold_at != kNoColumn) collector.add_gold(id, row[gold_at]);
      if (!columns_.of_items.empty()) collector.add_item_cells(id, row.subspan(item_columns_at));
    });
  }

  void read_long() {
    const bool skips_names = !skipped_items_.empty() || !skipped_workers_.empty();
    const auto skips = [&](Row row, const Value& item) {
      return (item.is_text() && headers_.skip(item, row[0], row[1])) ||
             (skips_names && (skipped_items_.has(item) || skipped_workers_.has(row[0])));
    };
    const bool is_stated = !columns_.probability.empty();
    if (columns_.is_anonymous) {
      std::vector<std::string> list{columns_.label};
      if (is_stated) list.push_back(columns_.probability);
      scan(
          std::move(list),
          [&](Row row, const Value& item) {
            return headers_.skip(item, "worker", row[0]) || skipped_items_.has(item);
          },
          [&](Row row, const Value& item, Collector& collector, const Value& time) {
            collector.add(item, {}, row[0], time, is_stated ? row[1] : Value());
          });
    } else if (is_stated) {
      scan({columns_.worker, columns_.label, columns_.probability}, skips,
           [](Row row, const Value& item, Collector& collector, const Value& time) {
             collector.add(item, row[0], row[1], time, row[2]);
           });
    } else {
      scan({columns_.worker, columns_.label}, skips,
           [](Row row, const Value& item, Collector& collector, const Value& time) {
             collector.add(item, row[0], row[1], time);
           });
    }
  }

  bool is_sheet_header(HeaderRows& headers, std::span<const std::string> names, Row row,
                       const Value& id) const {
    if (!columns_.has_row_ids) return headers.skip_wide(id, names, row);
    // Without an id to tell it by, only a row of words can be a header.
    return row[0].is_text() && row[0].bytes() == names[0] && number_of(row[0]).is_null() &&
           headers.skip_wide(columns_.id(), names, row);
  }

  void read_sheet() {
    const bool is_wide = columns_.layout == SourceLayout::wide;
    SkippedNames& skipped_rows = is_wide ? skipped_items_ : skipped_workers_;
    std::vector<std::string> names = columns_.cells;
    std::erase_if(names, [&](const std::string& name) {
      return (is_wide ? skipped_workers_ : skipped_items_).has(name);
    });
    if (names.empty()) throw Error("every column of the sheet is skipped; skip fewer");
    std::vector<Value> heads;
    heads.reserve(names.size());
    for (const std::string& name : names) heads.push_back(is_wide ? Value(name) : key_of(name));
    const bool listed = scan_.options.has("workers");
    const bool guessed = !listed && !scan_.options.has("classes");
    OddColumnCheck odd_columns(names.size(), scan_.rules.missing);
    SheetSample sample(names, scan_.rules.missing);
    scan(
        names,
        [&](Row row, const Value& id) {
          return is_sheet_header(headers_, names, row, id) || skipped_rows.has(id);
        },
        [&](Row row, const Value& id, Collector& collector, const Value& time) {
          sample.add(id, row.first(names.size()));
          for (std::size_t at = 0; at < names.size(); ++at) {
            collector.add(is_wide ? id : heads[at], is_wide ? heads[at] : id, row[at], time);
            if (guessed) odd_columns.see(at, row[at]);
          }
        });
    if (is_wide) {
      check_wide_sheet(sample, guessed ? &odd_columns : nullptr, listed, columns_.id(), problems_);
    } else if (guessed) {
      check_transposed_sheet(sample, odd_columns, scan_.rules, columns_.id(), problems_);
    }
  }

  // A first scan only adds up, so that too many votes are refused before any is made.
  void check_counts() {
    const std::vector<std::string>& names = columns_.cells;
    CountReader counts(names, scan_.rules, scan_.runtime);
    SheetSample sample(names, scan_.rules.missing);
    HeaderRows headers = headers_;
    scan(
        names,
        [&](Row row, const Value& id) {
          if (is_sheet_header(headers, names, row, id) || is_blank(id) || skipped_items_.has(id)) {
            return true;
          }
          sample.add(id, row.first(names.size()));
          for (std::size_t at = 0; at < names.size(); ++at) counts.read(at, row[at]);
          return true;
        },
        [](Row, const Value&, Collector&, const Value&) {});
    counts.refuse_bad_cells();
    if (!scan_.options.has("classes")) check_count_sheet(sample, problems_);
  }

  void read_counts() {
    check_counts();
    const std::vector<std::string>& names = columns_.cells;
    CountReader counts(names, scan_.rules, scan_.runtime);
    const bool has_labels = !columns_.label.empty();
    std::vector<std::string> list = names;
    if (has_labels) list.push_back(columns_.label);
    scan(
        std::move(list),
        [&](Row row, const Value& id) {
          return is_sheet_header(headers_, names, row, id) || skipped_items_.has(id);
        },
        [&](Row row, const Value& item, Collector& collector, const Value& /*time*/) {
          const std::uint64_t before = collector.size();
          for (std::size_t at = 0; at < names.size() && !is_blank(item); ++at) {
            const Value label = has_labels ? row[names.size()] : key_of(names[at]);
            for (auto left = counts.read(at, row[at]); left > 0; --left) {
              collector.add(item, {}, label);
            }
          }
          if (collector.size() == before && (!has_labels || is_blank(item)))
            collector.add(item, {}, {});
        });
  }

  // With no column to find by its name, nothing else would show a lost header.
  void doubt_header() {
    const std::vector<std::string> names = scan_.source.column_names();
    std::string accident = diagnose_header(scan_.source, names);
    if (accident.empty()) return;
    problems_.push_back(misreading("no_header", 1, names.front(), std::move(accident)));
  }

  const VoteScan& scan_;
  const VoteColumns& columns_;
  InputProblems& problems_;
  HeaderRows headers_;
  SkippedNames skipped_items_;
  SkippedNames skipped_workers_;
  TimeColumn times_;
};

// A SELECT of the source's item, worker and label, for cures that are SQL.
std::string votes_as_sql(SourceTable& source, const VoteColumns& columns, const Options& options) {
  const auto item_within = [&](const std::string& group, const std::string& item) {
    return columns.by.empty() ? item : concat("json_array(", group, ", ", item, ')');
  };
  if (columns.layout == SourceLayout::long_table && !columns.has_row_ids) {
    return concat("SELECT ", item_within(quote_name(columns.by), quote_name(columns.item)), ", ",
                  columns.is_anonymous ? "NULL" : quote_name(columns.worker), ", ",
                  quote_name(columns.label), " FROM ", source.sql_name());
  }
  Options reading = Options().set("method", "majority");
  for (const std::string_view name :
       {"layout", "item", "worker", "label", "by", "case", "worker_case", "gold_column"}) {
    if (options.has(name)) reading.set(name, options.text(name));
  }
  for (const std::string_view name : {"workers", "missing", "skip_items", "skip_workers"}) {
    if (options.has(name))
      reading.set_list(name, {options.list(name).begin(), options.list(name).end()});
  }
  const std::string table =
      source.is_query()
          ? concat("crowd_sql(", sql_literal("SELECT * FROM " + source.sql_name()), ')')
          : sql_literal(source.sql_name());
  return concat("SELECT ", item_within("group_key", "item"), ", worker, label FROM crowd_votes(",
                table, ", ", sql_literal(reading.to_json()), ')');
}

}  // namespace

ReadingRules rules_for(SourceTable& source, const VoteColumns& columns, const Options& options,
                       ReadingRules rules) {
  rules.is_anonymous = columns.is_anonymous;
  rules.holds_counts = columns.layout == SourceLayout::counts;
  rules.has_worker_columns = columns.layout == SourceLayout::wide;
  rules.votes_sql = votes_as_sql(source, columns, options);
  if (!rules.holds_counts || !columns.label.empty() || options.has("model")) return rules;
  // A class that got no vote is still a class.
  Interner classes;
  std::string scratch;
  rules.classes = {};
  for (const std::string& name : columns.cells) {
    if (classes.intern(name_key_of(name, rules.label_case, scratch)) == rules.classes.size()) {
      rules.classes.push_back(key_of(name));
    }
  }
  return rules;
}

std::uint64_t scan_votes(const VoteScan& scan, InputProblems& problems) {
  return LayoutReader(scan, problems).read();
}

}  // namespace crowd
