#include "core/kinds/common/input/scan.h"

#include <algorithm>
#include <cmath>

#include "core/ingest/common_problems.h"
#include "core/ingest/common_words.h"
#include "core/ingest/import_accidents.h"
#include "core/ingest/time_column.h"

namespace crowd {
namespace {

// The columns to scan, and the places of those that may be absent.
struct ScanList {
  static constexpr std::size_t kAbsent = ~std::size_t{0};

  ScanList() = default;
  // Begins with the cells that RowCollector::add takes.
  explicit ScanList(const RowLayout& layout) {
    for (const std::size_t field : layout.names) add(layout.columns[field]);
    for (const std::size_t field : layout.numbers) add(layout.columns[field]);
  }

  std::size_t add(const std::string& column) {
    if (column.empty()) return kAbsent;
    names.push_back(column);
    return names.size() - 1;
  }
  static const Value& cell(Row row, std::size_t at) {
    static constexpr Value kNull;
    return at == kAbsent ? kNull : row[at];
  }

  std::vector<std::string> names;
};

class AnswerScan {
 public:
  AnswerScan(SourceTable& source, const AnswerForm& form, const Options& options, Runtime& runtime,
             ScannedSource& scanned)
      : source_(source),
        form_(form),
        options_(options),
        runtime_(runtime),
        out_(scanned),
        columns_(scanned.columns),
        skipped_items_(listed_values(options, "skip_items"), CaseRule::keep, runtime),
        skipped_workers_(listed_values(options, "skip_workers"),
                         case_rule_named(options.text("worker_case")), runtime),
        times_(source, columns_.time, options.text("date_order")) {}

  void read_votes(const AnswerForm& gold_form) {
    const bool is_sheet = !columns_.cells.empty();
    const RowLayout& layout =
        out_.layout.emplace(form_, is_sheet ? std::vector{columns_.cells.front()} : columns_.fields,
                            !columns_.time.empty());
    RowCollector votes(layout, out_.vocabulary, options_, false, runtime_);
    if (!columns_.gold.empty()) {
      gold_.emplace(out_.gold_layout.emplace(gold_form, std::vector{columns_.gold}, false),
                    out_.vocabulary, options_, true, runtime_);
      out_.gold_has_groups = true;
    }
    if (columns_.by.empty()) group_of({});
    is_sheet ? read_sheet(votes) : read_long(layout, votes);
    out_.rows = std::move(votes).finish(out_.problems);
    out_.rows.resize(out_.group_keys.size());
    if (gold_) out_.gold = std::move(*gold_).finish(out_.problems);
    for (const std::uint32_t best : best_spellings_) {
      const Value key = spellings_.values()[best];
      out_.group_spellings.push_back(is_blank(key) ? Value() : key);
    }
    report();
  }

  void read_gold(std::span<const AnswerForm> forms) {
    const auto table = source_.other_table(options_.text("gold"));
    const AnswerColumns columns = find_gold_answer_columns(
        *table, forms, Options(options_).merge(columns_.as_options(form_)));
    const RowLayout& layout = out_.gold_layout.emplace(forms[columns.form], columns.fields, false);
    out_.gold_form = columns.form;
    out_.gold_has_groups = !columns.by.empty();
    out_.gold_has_items =
        !columns.item.empty() && (!columns_.item.empty() || columns_.is_transposed);
    ScanList list(layout);
    const std::size_t item_at = list.add(out_.gold_has_items ? columns.item : "");
    const std::size_t by_at = list.add(columns.by);
    RowCollector gold(layout, out_.vocabulary, options_, true, runtime_);
    table->scan(list.names, [&](Row row) {
      const Value& item = ScanList::cell(row, item_at);
      if (out_.gold_has_items && is_blank(item)) return;
      // One more list takes the rows of unknown groups.
      const auto group =
          std::min<std::size_t>(columns.by.empty() ? 0 : out_.group_keys.find(key_of(row[by_at])),
                                out_.group_keys.size());
      gold.add(static_cast<std::uint32_t>(group), item, {}, row.data());
    });
    out_.gold = std::move(gold).finish(out_.problems);
  }

 private:
  std::uint32_t group_of(const Value& key) {
    const std::uint32_t spelling = spellings_.intern(key);
    if (spelling < group_of_spelling_.size()) return group_of_spelling_[spelling];
    const std::uint32_t group =
        group_of_spelling_.emplace_back(out_.group_keys.intern(key_of(key)));
    if (group == best_spellings_.size()) {
      best_spellings_.push_back(spelling);
      if (!columns_.of_items.empty()) out_.parts.emplace_back(columns_.of_items, runtime_);
    } else if (is_plainer_spelling(key, spellings_.values()[best_spellings_[group]])) {
      best_spellings_[group] = spelling;
    }
    return group;
  }

  double time_in(const Value& cell) {
    const Value time = times_.read(cell);
    const double seconds = time_of(time);
    if (std::isnan(seconds) && (unreadable_time_.empty() || describe(time) < unreadable_time_)) {
      unreadable_time_ = describe(time);
    }
    return seconds;
  }

  // Scans `list` and the columns that every layout has, and calls add(row, id, group, time) for
  // each row that skips(row, id) lets through.
  template <class Skips, class Add>
  void scan(ScanList list, const Skips& skips, const Add& add) {
    const bool counts_rows = columns_.has_row_ids && !source_.has_rowid();
    const bool needs_id = form_.item == Presence::required && !columns_.is_transposed;
    const std::size_t id_at = list.add(counts_rows ? "" : columns_.id());
    const std::size_t by_at = list.add(columns_.by);
    const std::size_t time_at = list.add(columns_.time);
    const std::size_t gold_at = list.add(columns_.gold);
    const std::size_t parts_at = list.names.size();
    for (const ItemColumns::Name& name : columns_.of_items) list.add(name.column);
    Value row_number = 0;
    source_.scan(list.names, [&](Row row) {
      if (counts_rows) row_number = row_number.integer() + 1;
      const Value& id = counts_rows ? row_number : ScanList::cell(row, id_at);
      if (skips(row, id)) return;
      if (needs_id ? is_blank(id)
                   : row[0].type() != ValueType::integer && is_blank(row[0]) &&
                         std::ranges::all_of(row, is_blank)) {
        ++without_item_;
        return;
      }
      const std::uint32_t group = by_at == ScanList::kAbsent ? 0 : group_of(row[by_at]);
      add(row, id, group, time_at == ScanList::kAbsent ? 0 : time_in(row[time_at]));
      if (gold_ && !is_blank(row[gold_at])) gold_->add(group, id, {}, &row[gold_at]);
      if (!out_.parts.empty()) out_.parts[group].add(id, row.subspan(parts_at));
    });
  }

  void read_long(const RowLayout& layout, RowCollector& votes) {
    ScanList list(layout);
    const std::size_t worker_at = list.add(columns_.worker);
    // Three cells tell a header: the item, the worker and the answer, or else the first three.
    const bool by_item = layout.names.size() + layout.numbers.size() < 3;
    const bool has_worker = !columns_.worker.empty();
    headers_ = by_item
                   ? HeaderRows({columns_.item, has_worker ? columns_.worker : "", list.names[0]})
                   : HeaderRows({list.names[0], list.names[1], list.names[2]});
    const bool skips_names = !skipped_items_.empty() || !skipped_workers_.empty();
    scan(
        std::move(list),
        [&](Row row, const Value& item) {
          const Value& worker = ScanList::cell(row, worker_at);
          if (row[0].is_text() &&
              (by_item ? headers_.skip(item, has_worker ? worker : "worker", row[0])
                       : headers_.skip(row[0], row[1], row[2]))) {
            return true;
          }
          return skips_names && (skipped_items_.has(item) || skipped_workers_.has(worker));
        },
        [&](Row row, const Value& item, std::uint32_t group, double time) {
          votes.add(group, item, ScanList::cell(row, worker_at), row.data(), time);
        });
  }

  void read_sheet(RowCollector& votes) {
    const bool is_wide = !columns_.is_transposed;
    SkippedNames& skipped_rows = is_wide ? skipped_items_ : skipped_workers_;
    ScanList list;
    for (const std::string& name : columns_.cells) {
      if (!(is_wide ? skipped_workers_ : skipped_items_).has(name)) list.add(name);
    }
    const std::vector<std::string> names = list.names;
    if (names.empty()) throw Error("every column of the sheet is skipped; skip fewer");
    for (const std::string& name : names) {
      if (!options_.has("workers")) doubt_result(name, "column", is_wide ? "worker" : "item");
    }
    headers_ = HeaderRows({columns_.id(), "", ""});
    scan(
        std::move(list),
        [&](Row row, const Value& id) {
          return headers_.skip_wide(id, names, row) || skipped_rows.has(id);
        },
        [&](Row row, const Value& id, std::uint32_t group, double time) {
          if (id.is_text()) doubt_result(id.bytes(), "row", is_wide ? "item" : "worker");
          for (std::size_t at = 0; at < names.size(); ++at) {
            const Value head = is_wide ? Value(names[at]) : key_of(names[at]);
            votes.add(group, is_wide ? id : head, is_wide ? head : id, &row[at], time);
          }
        });
  }

  // Sheets often end in a row or a column of means.
  void doubt_result(std::string_view name, std::string_view line, std::string_view role) {
    constexpr std::size_t kLongestResultName = 24;
    constexpr std::size_t kMostDoubts = 10;
    if (name.size() > kLongestResultName || out_.problems.size() >= kMostDoubts ||
        !(names_a_total(name) || (role == "worker" && names_a_result(name)))) {
      return;
    }
    const std::string option = concat("skip_", role, 's');
    out_.problems.push_back(misreading(
        line == "row" ? "total_row" : "derived_column", 1, quote(name),
        concat("the ", line, ' ', quote(name), " counts as one more ", role,
               ", but its name suggests a result of the others; if so, pass ", option, '=',
               option_list(listed_values(options_, option), std::array{Value(name)}))));
  }

  void report() {
    InputProblems& problems = out_.problems;
    headers_.report(problems);
    out_.skipped = headers_.count() + without_item_;
    if (without_item_ > 0 && form_.item == Presence::required) {
      problems.push_back(missing_item_problem(without_item_));
    }
    if (!unreadable_time_.empty()) problems.push_back(unreadable_time_problem(unreadable_time_));
    if (!columns_.has_row_ids) return;
    const std::vector<std::string> names = source_.column_names();
    if (std::string accident = diagnose_header(source_, names); !accident.empty()) {
      problems.push_back(misreading("no_header", 1, names.front(), std::move(accident)));
    }
  }

  SourceTable& source_;
  const AnswerForm& form_;
  const Options& options_;
  Runtime& runtime_;
  ScannedSource& out_;
  const AnswerColumns& columns_;
  SkippedNames skipped_items_;
  SkippedNames skipped_workers_;
  TimeColumn times_;
  HeaderRows headers_;
  std::optional<RowCollector> gold_;  // For gold_column.
  Interner spellings_;                // Of the groups.
  std::vector<std::uint32_t> group_of_spelling_, best_spellings_;
  std::uint64_t without_item_ = 0;
  std::string unreadable_time_;
};

}  // namespace

void scan_answers(SourceTable& source, const AnswerForm& form,
                  std::span<const AnswerForm> gold_forms, const Options& options, Runtime& runtime,
                  ScannedSource& scanned) {
  scanned.columns = find_answer_columns(source, form, options);
  std::size_t dictionaries = 0;
  const auto count = [&](const AnswerForm& counted_form) {
    for (const AnswerField& field : counted_form.fields) {
      if (field.type == CellType::number) continue;
      dictionaries = std::max<std::size_t>(dictionaries, field.dictionary + 1);
    }
  };
  count(form);
  std::ranges::for_each(gold_forms, count);
  scanned.vocabulary.resize(RowLayout::kFirstName + dictionaries);
  AnswerScan scan(source, form, options, runtime, scanned);
  scan.read_votes(gold_forms.front());
  if (options.has("gold")) scan.read_gold(gold_forms);
}

}  // namespace crowd
