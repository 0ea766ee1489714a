#include "extension/store/relation_rows.h"

#include <algorithm>
#include <array>

#include "extension/store/beliefs.h"
#include "extension/table/rows.h"

namespace crowd {
namespace {

// The least count of a row of worker_confusion under sparse=on.
constexpr double kLeastCount = 1e-3;

struct Home {
  std::string_view relation;
  const Layout* layout;
  std::string_view order;
  std::uint32_t (*rows)(const StoredFit&);
};

constexpr std::string_view kInPlace = "ORDER BY s.fit, s.position";
constexpr auto kHomes = std::to_array<Home>({
    {"crowd_truth", &kItemsTable, "", [](const StoredFit& fit) { return fit.items; }},
    {"crowd_summary", &kFitsTable, "", [](const StoredFit& /*fit*/) { return 1U; }},
    {"crowd_workers", &kWorkersTable, kInPlace, [](const StoredFit& fit) { return fit.workers; }},
    {"crowd_classes", &kClassesTable, kInPlace,
     [](const StoredFit& fit) { return fit.class_rows(); }},
    {"worker_confusion", &kConfusionTable, kInPlace,
     [](const StoredFit& fit) { return fit.confusion_rows; }},
});

bool has_field(const Layout& layout, std::string_view name) {
  return std::ranges::find(layout.fields, name, &Field::name) != layout.fields.end();
}

std::vector<std::unique_ptr<Rows>> read_listed(const StoredModel& model, const Relation& relation,
                                               const Home& home, bool sparse) {
  const Layout& layout = *home.layout;
  std::vector<std::string_view> names{"fit"};
  std::vector<std::size_t> places;  // In `names`; 0 for a column that is not stored.
  for (const ColumnSpec& column : relation.columns) {
    places.push_back(has_field(layout, column.name) ? names.size() : 0);
    if (places.back() != 0) names.push_back(column.name);
  }
  std::vector<ValueList> cells(model.fits().size());
  std::vector<std::size_t> found(cells.size());
  for (ShadowRows rows(model.shadow(), layout, names, home.order); rows.step();) {
    const std::size_t fit = model.place_of(rows[0].integer(), layout);
    ++found[fit];
    if (sparse && &layout == &kConfusionTable && rows.get("count").real() < kLeastCount) continue;
    for (const std::size_t place : places) cells[fit].push_back(place != 0 ? rows[place] : Value());
  }
  std::vector<std::unique_ptr<Rows>> parts;
  for (std::size_t fit = 0; fit < cells.size(); ++fit) {
    model.expect_rows(layout, found[fit], home.rows(model.fits()[fit]));
    const std::size_t width = places.size();
    const std::size_t size = cells[fit].size() / width;
    parts.push_back(computed_rows(
        size, [all = std::move(cells[fit]), width](std::size_t row, std::size_t column) {
          return all[(row * width) + column];
        }));
  }
  return parts;
}

// crowd_posterior needs only how many votes each class has, so it runs on stand-ins for the votes.
std::vector<std::unique_ptr<Rows>> read_posterior(const StoredModel& model,
                                                  const Relation& relation, const Options& options,
                                                  Context& context) {
  std::vector<Beliefs> beliefs = read_beliefs(model, context);
  std::vector<std::unique_ptr<Rows>> parts;
  for (std::size_t at = 0; at < beliefs.size(); ++at) {
    const auto group = std::make_shared<const Group>(
        Beliefs(std::move(beliefs[at])).stand_in(model.classes(model.fits()[at]), context));
    std::shared_ptr<Rows> rows = relation.open({*group, options, context});
    parts.push_back(computed_rows(rows->size(), [group, rows](std::size_t row, std::size_t column) {
      return rows->cell(row, column);
    }));
  }
  return parts;
}

}  // namespace

const Relation& relation_named(std::string_view name) {
  return **std::ranges::find(all_relations(), name, &Relation::name);
}

RelationRows::RelationRows(std::string_view relation, const Layout& layout, const Query& query)
    : rows_(relation_named(relation).open(query)) {
  const auto columns = relation_named(relation).columns;
  for (const Field& field : layout.fields) {
    const auto found = std::ranges::find(columns, field.name, &ColumnSpec::name);
    if (found != columns.end()) columns_.push_back(found - columns.begin());
  }
}

void RelationRows::put(std::size_t row, ShadowWriter& writer) {
  for (const std::size_t column : columns_) writer << rows_->cell(row, column);
}

void RelationRows::write_all(std::int64_t fit, ShadowWriter& writer, Runtime& runtime) {
  for (std::size_t row = 0; row < size(); ++row) {
    runtime.poll(1);
    put(row, writer << fit << row);
  }
}

bool stores_relation(const StoredModel& model, const Relation& relation, bool sparse) {
  if (relation.name == "worker_confusion" && !sparse) {
    return std::ranges::all_of(model.fits(), &StoredFit::has_every_confusion_cell);
  }
  return relation.name == "crowd_posterior" ||
         std::ranges::find(kHomes, relation.name, &Home::relation) != kHomes.end();
}

std::vector<std::unique_ptr<Rows>> read_relation(const StoredModel& model, const Relation& relation,
                                                 const Options& options, Context& context) {
  const auto* const home = std::ranges::find(kHomes, relation.name, &Home::relation);
  return home != kHomes.end() ? read_listed(model, relation, *home, options.flag("sparse"))
                              : read_posterior(model, relation, options, context);
}

}  // namespace crowd
