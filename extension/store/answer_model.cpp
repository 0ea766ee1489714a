#include "extension/store/answer_model.h"

#include <algorithm>
#include <deque>

#include "core/base/digest.h"
#include "core/kinds/common/answer_kind.h"
#include "extension/store/stored_items.h"
#include "extension/store/stored_rows.h"

namespace crowd {
namespace {

// Of all that a fit reads. Models store it, so how it is computed is part of the format.
std::int64_t answers_hash(const Result& group, Runtime& runtime) {
  const Answers& answers = dynamic_cast<const AnswerGroup&>(group).answers;
  Digest digest;
  const auto add_values = [&](const ValueList& values) {
    digest.add(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      runtime.poll(8);
      digest.add(values[at]);
    }
  };
  const auto add_column = [&](const auto& column) {
    runtime.poll(column.size());
    digest.add_array(std::span(column));
  };
  add_values(answers.items);
  add_values(answers.workers);
  std::ranges::for_each(answers.dictionaries, add_values);
  for (const AnswerRows* rows : {&answers.rows, &answers.gold}) {
    add_column(rows->starts);
    add_column(rows->workers);
    std::ranges::for_each(rows->names, add_column);
    std::ranges::for_each(rows->numbers, add_column);
  }
  return static_cast<std::int64_t>(digest.low);
}

void put_cells(Rows& rows, std::size_t row, const Relation& relation, ShadowWriter& writer) {
  for (std::size_t at = 0; at < relation.columns.size(); ++at) writer << rows.cell(row, at);
}

}  // namespace

AnswerModel::AnswerModel(Shadow shadow, const Kind& kind)
    : shadow_(std::move(shadow)),
      tables_(kind),
      info_(shadow_),
      definition_(info_.open_complete().definition()),
      options_(definition_.options) {
  const Layout& layout = tables_.fits().layout;
  ShadowRows fits(shadow_, layout, {"fit", "group_key", "source_hash", "options"},
                  "ORDER BY s.fit");
  while (fits.step()) {
    groups_.push_back({OwnedValue(fits[1]), fits[2].integer()});
    if (fits[0] != Value(groups_.size()) || !fits[3].is_text()) {
      throw shadow_.damage(layout, "holds a fit that cannot be");
    }
    if (groups_.size() == 1) options_ = stored_options(shadow_, layout, fits[3]);
  }
  shadow_.expect_rows(layout, groups_.size(), info_.get("fits").integer());
}

Results AnswerModel::read(const Relation& relation, Runtime& runtime) const {
  const AnswerTables::Stored& table = *tables_.find(relation);
  const Layout& layout = table.layout;
  const std::size_t width = relation.columns.size();
  const std::size_t fit_at =
      std::ranges::find(layout.fields, "fit", &Field::name) - layout.fields.begin();
  std::vector<ValueList> cells(groups_.size());
  const bool is_fits = &table == &tables_.fits();
  const std::string_view order = &table == &tables_.items() ? "ORDER BY s.id"
                                 : is_fits                  ? ""
                                                            : "ORDER BY s.fit, s.position";
  for (ShadowRows rows(shadow_, layout, {}, order); rows.step(); runtime.poll(16)) {
    const std::int64_t fit = rows[fit_at].integer();
    if (fit < 1 || fit > std::ssize(groups_)) {
      throw shadow_.damage(layout, concat("names an unknown fit, ", fit));
    }
    for (std::size_t at = 0; at < width; ++at) cells[fit - 1].push_back(rows[at]);
  }
  ShadowRows counts(shadow_, tables_.fits().layout, {is_fits ? "fit" : table.counted_in},
                    "ORDER BY s.fit");
  Results results;
  for (std::size_t fit = 0; fit < groups_.size() && counts.step(); ++fit) {
    shadow_.expect_rows(layout, cells[fit].size() / width, is_fits ? 1 : counts[0].integer());
    results.push_back(stored_result(groups_[fit].key.view(), std::move(cells[fit])));
  }
  return results;
}

bool AnswerModel::was_fitted_on(const Analysis& analysis, Runtime& runtime) const {
  return std::ranges::equal(groups_, analysis.groups, [&](const GroupEntry& own, const auto& read) {
    return own.key == read->key && own.source_hash == answers_hash(*read, runtime);
  });
}

void AnswerModel::check(Runtime& runtime) const {
  for (const AnswerTables::Stored& table : tables_.by_fit()) read(*table.relation, runtime);
  const AnswerTables::Stored& items = tables_.items();
  if (items.relation->columns.front().kind != ColumnKind::item) return;
  shadow_.scan(items.layout, {"item", "lookup"}, [&](Row row) {
    runtime.poll(1);
    if (lookup_key(row[0]) == key_of(row[1])) return;
    throw shadow_.damage(items.layout, concat("holds an unsound row for ", describe(row[0])));
  });
}

void write_answer_model(const Shadow& shadow, const Kind& kind, const Analysis& analysis,
                        ModelTotals totals, Runtime& runtime) {
  const AnswerTables tables(kind);
  const AnswerTables::Stored& items = tables.items();
  // As JSON the options may pass the limit on their length, and could then not be read back.
  Options::parse(analysis.options.to_json());
  // They take time and may be refused, so they are worked out before anything is written.
  std::vector<std::unique_ptr<Rows>> all_rows;
  for (const auto& group : analysis.groups) {
    naming_group(analysis.options, *group, [&] {
      for (const AnswerTables::Stored& table : tables.by_fit()) {
        all_rows.push_back(group->rows(*table.relation, analysis.options, runtime));
      }
      all_rows.push_back(group->rows(*tables.fits().relation, analysis.options, runtime));
    });
  }

  ShadowWriter fits(shadow, tables.fits().layout);
  std::deque<ShadowWriter> writers;
  for (const AnswerTables::Stored& table : tables.by_fit())
    writers.emplace_back(shadow, table.layout);
  begin_writing(shadow);
  for (const Layout* layout : tables.layouts()) {
    // Without a WHERE, SQLite clears the table in one step that no interrupt can stop.
    if (layout == &kInfoTable) continue;
    shadow.run(*layout, concat("DELETE FROM ", shadow.table(*layout), " WHERE 1"));
  }
  const bool has_items = items.relation->columns.front().kind == ColumnKind::item;
  auto next = all_rows.begin();
  totals.fits = totals.items = 0;
  for (const auto& group : analysis.groups) {
    const std::size_t fit = ++totals.fits;
    std::vector<std::size_t> counts;
    for (const AnswerTables::Stored& table : tables.by_fit()) {
      Rows& rows = **next++;
      ShadowWriter& writer = writers[counts.size()];
      for (std::size_t row = 0; row < rows.size(); ++row) {
        runtime.poll(64);
        put_cells(rows, row, *table.relation, writer);
        if (&table == &items) {
          writer << group->key.view() << ++totals.items << fit
                 << (has_items ? lookup_key(rows.cell(row, 0)) : Value());
        } else {
          writer << fit << row;
        }
      }
      counts.push_back(rows.size());
    }
    put_cells(**next++, 0, *tables.fits().relation, fits);
    fits << group->key.view() << fit << answers_hash(*group, runtime);
    for (const std::size_t count : counts) fits << count;
  }
  end_writing(shadow, totals);
}

}  // namespace crowd
