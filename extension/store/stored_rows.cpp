#include "extension/store/stored_rows.h"

#include <algorithm>

#include "core/kinds/classes/kind.h"
#include "extension/store/posterior_codec.h"

namespace crowd {
namespace {

// Under sparse=on, a cell of the confusion table needs this count.
constexpr double kLeastCount = 1e-3;

// The stored rows of one relation for one fit.
struct StoredRows final : Result {
  using Result::Result;

  std::unique_ptr<Rows> rows(const Relation& relation, const Options& /*options*/,
                             Runtime& /*runtime*/) const override {
    const std::size_t width = relation.columns.size();
    return computed_rows(cells.size() / width, [this, width](std::size_t row, std::size_t column) {
      return cells[(row * width) + column];
    });
  }

  ValueList cells;
};

// Null if the relation is not stored.
const Layout* table_for(const Relation& relation) {
  const auto found = std::ranges::find(kShadowTables, relation.stored_in, &Layout::suffix);
  return found != kShadowTables.end() ? *found : nullptr;
}

std::uint32_t rows_written(const StoredFit& fit, const Layout& layout) {
  if (&layout == &kItemsTable) return fit.items;
  if (&layout == &kWorkersTable) return fit.workers;
  if (&layout == &kClassesTable) return fit.class_rows();
  return &layout == &kConfusionTable ? fit.confusion_rows : 1;
}

bool has_field(const Layout& layout, std::string_view name) {
  return std::ranges::find(layout.fields, name, &Field::name) != layout.fields.end();
}

// A worker who joined after the first fit is stored last, and is shown in key order. The worker is
// the first of each row's cells.
void order_by_worker(ValueList& cells, std::size_t width, CaseRule rule) {
  struct Run {
    OwnedValue key;
    std::size_t begin, end;
  };
  std::vector<Run> runs;
  std::string scratch;
  for (std::size_t at = 0; at < cells.size(); at += width) {
    if (at == 0 || cells[at] != cells[at - width]) {
      runs.push_back({OwnedValue(name_key_of(cells[at], rule, scratch)), at, at});
    }
    runs.back().end += width;
  }
  const auto precedes = [](const Run& left, const Run& right) {
    return compare_keys(left.key.view(), right.key.view()) < 0;
  };
  if (std::ranges::is_sorted(runs, precedes)) return;
  std::ranges::sort(runs, precedes);
  ValueList ordered;
  for (const Run& run : runs) {
    for (std::size_t at = run.begin; at < run.end; ++at) ordered.push_back(cells[at]);
  }
  cells = std::move(ordered);
}

Results read_rows(const StoredModel& model, const Relation& relation, const Layout& layout,
                  bool sparse) {
  std::vector<std::string_view> names{"fit"};
  std::vector<std::size_t> places;  // In `names`; 0 for a column that is not stored.
  for (const ColumnSpec& column : relation.columns) {
    places.push_back(has_field(layout, column.name) ? names.size() : 0);
    if (places.back() != 0) names.push_back(column.name);
  }
  std::vector<ValueList> cells(model.fits().size());
  std::vector<std::size_t> found(cells.size());
  const std::string_view order = has_field(layout, "position") ? "ORDER BY s.fit, s.position" : "";
  for (ShadowRows rows(model.shadow(), layout, names, order); rows.step();) {
    const std::size_t fit = model.place_of(rows[0].integer(), layout);
    ++found[fit];
    if (sparse && &layout == &kConfusionTable && rows.get("count").real() < kLeastCount) continue;
    for (const std::size_t place : places) cells[fit].push_back(place != 0 ? rows[place] : Value());
  }
  Results results;
  for (std::size_t fit = 0; fit < cells.size(); ++fit) {
    model.expect_rows(layout, found[fit], rows_written(model.fits()[fit], layout));
    if (has_field(layout, "worker")) {
      order_by_worker(cells[fit], places.size(), model.fits()[fit].worker_case());
    }
    results.push_back(stored_result(model.fits()[fit].key.view(), std::move(cells[fit])));
  }
  return results;
}

}  // namespace

std::unique_ptr<Result> stored_result(const Value& group_key, ValueList cells) {
  auto result = std::make_unique<StoredRows>(group_key);
  result->cells = std::move(cells);
  return result;
}

const Relation& relation_stored_in(const Layout& layout) {
  const std::vector<const Relation*> relations = classes_kind::kind.relations();
  return **std::ranges::find(relations, layout.suffix, &Relation::stored_in);
}

RelationRows::RelationRows(const Layout& layout, const Query& query)
    : rows_(relation_stored_in(layout).open(query)) {
  const auto columns = relation_stored_in(layout).columns;
  for (const Field& field : layout.fields) {
    const auto found = std::ranges::find(columns, field.name, &ColumnSpec::name);
    if (found != columns.end()) columns_.push_back(found - columns.begin());
  }
}

void RelationRows::write_all(FitRowWriter& writer, Runtime& runtime) {
  for (std::size_t row = 0; row < size(); ++row) {
    runtime.poll(128);
    put(row, writer.at(static_cast<std::int64_t>(row)));
  }
}

bool stores_relation(const StoredModel& model, const Relation& relation, bool sparse) {
  const Layout* const layout = table_for(relation);
  if (layout == &kConfusionTable && !sparse) {
    return std::ranges::all_of(model.fits(), &StoredFit::has_every_confusion_cell);
  }
  return layout != nullptr || relation.input == Input::estimates;
}

Results read_results(const StoredModel& model, const Relation& relation, bool sparse,
                     Runtime& runtime) {
  if (const Layout* layout = table_for(relation))
    return read_rows(model, relation, *layout, sparse);
  Results results;
  for (StoredPosterior& posterior : StoredPosterior::read_all(model, runtime)) {
    posterior.read_classes(model, model.fits()[results.size()], runtime);
    results.push_back(std::make_unique<StoredPosterior>(std::move(posterior)));
  }
  return results;
}

}  // namespace crowd
