#include "extension/store/integrity.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/kinds/classes/kind.h"
#include "extension/source/query_context.h"
#include "extension/store/answer_model.h"
#include "extension/store/posterior_codec.h"
#include "extension/store/stored_items.h"
#include "extension/store/stored_parameters.h"
#include "extension/store/stored_rows.h"

namespace crowd {
namespace {

bool has_later_format(const Shadow& shadow) {
  ShadowRows rows(shadow, kInfoTable, {"format"});
  return rows.step() && rows[0].integer() > kModelFormat;
}

// Reading a value checks it against its field.
void check_values(const Shadow& shadow, const Layout& layout, Runtime& runtime) {
  std::vector<std::string_view> names;
  for (const Field& field : layout.fields) names.push_back(field.name);
  shadow.scan(layout, names, [&](Row /*row*/) { runtime.poll(1); });
}

// Whether a row of the items table says what its posterior does. An 'update' leaves rows alone when
// a class's usual spelling changes, so labels are compared loosely.
bool agrees(const ShadowRows& row, const StoredPosterior& posterior, ItemId item) {
  std::vector<ClassEntry> entries;
  posterior.list_entries(item, entries);
  std::int64_t votes = 0;
  double best = 0;
  for (const ClassEntry& entry : entries) {
    votes += entry.votes;
    best = std::max(best, entry.probability);
  }
  const Value label = row.get("label");
  const Value confidence = row.get("confidence");
  if (votes != row.get("votes").integer()) return false;
  if (entries.empty() || label.is_null() || confidence.is_null()) {
    return entries.empty() && label.is_null() && confidence.is_null();
  }
  constexpr double kSlack = 2 * kTieTolerance;
  if (confidence.real() < best - kSlack) return false;

  std::string scratch;
  const OwnedValue key(name_key_of(label, CaseRule::fold, scratch));
  const auto is_label = [&](ClassId id, std::int64_t agreeing) {
    return std::abs(posterior.probability(item, id) - confidence.real()) <= kSlack &&
           agreeing == row.get("agreeing").integer() &&
           name_key_of(posterior.classes()[id], CaseRule::fold, scratch) == key.view();
  };
  for (const ClassEntry& entry : entries) {
    if (is_label(entry.label, entry.votes)) return true;
  }
  // The label may be one of the classes that a sparse posterior does not list.
  for (ClassId id = 0; id < posterior.classes().size(); ++id) {
    if (!std::ranges::binary_search(entries, id, {}, &ClassEntry::label) && is_label(id, 0)) {
      return true;
    }
  }
  return false;
}

void check_items(const StoredModel& model, Runtime& runtime) {
  const Shadow& shadow = model.shadow();
  std::vector<StoredPosterior> posteriors = StoredPosterior::read_all(model, runtime);
  for (std::size_t at = 0; at < posteriors.size(); ++at) {
    runtime.poll(1);
    posteriors[at].read_classes(model, model.fits()[at], runtime);
  }
  std::vector<Interner> seen(posteriors.size());
  // In the order in which read_all met them.
  ShadowRows rows(shadow, kItemsTable, {}, "ORDER BY s.id");
  for (; rows.step(); runtime.poll(16)) {
    const std::size_t fit = model.place_of(rows.get("fit").integer(), kItemsTable);
    const Value item = rows.get("item");
    const auto place = static_cast<ItemId>(seen[fit].size());
    if (seen[fit].intern(key_of(item)) != place || place >= posteriors[fit].items().size() ||
        lookup_key(item) != key_of(rows.get("lookup")) ||
        key_of(rows.get("group_key")) != key_of(model.fits()[fit].key.view()) ||
        !agrees(rows, posteriors[fit], place)) {
      throw shadow.damage(kItemsTable, concat("holds an unsound row for ", describe(item)));
    }
  }
}

void check_parameters(const StoredModel& model, Runtime& runtime) {
  model.shadow().scan(kParametersTable, {"fit"},
                      [&](Row row) { model.place_of(row[0].integer(), kParametersTable); });
  for (const StoredFit& fit : model.fits()) {
    // The parameters of another release's method are no damage.
    const StoredParameters checked(model, fit, as_stored(fit), CaseRule::keep, runtime);
  }
}

// Returns each worker's votes, by the voters of the fit's items.
std::map<std::uint32_t, std::int64_t> check_sureness(const StoredModel& model, const StoredFit& fit,
                                                     bool& knows_all, Runtime& runtime) {
  const Shadow& shadow = model.shadow();
  std::vector<std::string_view> columns = SurenessKey::columns();
  columns.emplace_back("votes_hash");
  ShadowRows items(shadow, kItemsTable, columns, "WHERE s.id = ?1");
  ShadowRows rows(shadow, kSurenessTable, {}, "WHERE s.fit = ?1");
  std::map<std::uint32_t, std::int64_t> votes;
  std::uint64_t hash = 0;
  for (rows.seek(fit.id); rows.step(); runtime.poll(128)) {
    const SurenessKey key = SurenessKey::in(rows);
    if (!items.seek(key.id).step() || SurenessKey::in(items) != key) {
      throw shadow.damage(kSurenessTable, "disagrees with the items table");
    }
    hash += static_cast<std::uint64_t>(items.get("votes_hash").integer());
    const auto voters = voters_in(shadow, rows);
    knows_all = knows_all && voters;
    for (const std::uint32_t number : voters.value_or(std::vector<std::uint32_t>()))
      ++votes[number];
  }
  if (static_cast<std::int64_t>(hash) != fit.state.items_hash) {
    throw shadow.damage(kFitStateTable, "disagrees with the items table");
  }
  return votes;
}

void check_added_tables(const StoredModel& model, Runtime& runtime) {
  const Shadow& shadow = model.shadow();
  for (const Layout* layout : kAddedTables) check_values(shadow, *layout, runtime);
  count_added_rows(model);
  WorkerIds ids(shadow);
  ShadowRows rows(shadow, kWorkersTable, {"position", "worker", "votes"}, "WHERE s.fit = ?1");
  for (const StoredFit& fit : model.fits()) {
    bool knows_all = true;
    auto votes = check_sureness(model, fit, knows_all, runtime);
    std::vector<std::optional<KnownWorker>> workers;
    for (rows.seek(fit.id); rows.step(); runtime.poll(128)) {
      const auto& known = workers.emplace_back(ids.find(fit, rows[1]).worker);
      if (!known || known->number != rows[0].integer() ||
          (knows_all && votes[known->number] != rows[2].integer())) {
        throw shadow.damage(kWorkersTable, concat("holds an unsound row for ", describe(rows[1])));
      }
    }
    read_parameters_of(shadow, fit, workers, runtime);
  }
}

}  // namespace

void count_added_rows(const StoredModel& model) {
  if (model.format() == 1) return;
  const Shadow& shadow = model.shadow();
  const auto count = [&](const Layout& layout, std::string_view condition) {
    Statement rows = shadow.prepare(
        layout, concat("SELECT count(*) FROM ", shadow.table(layout), " AS s ", condition));
    const NestingGuard nesting(*shadow.connection);
    return rows.step() ? static_cast<std::size_t>(rows.column(0).integer()) : 0;
  };
  std::size_t items = 0;
  std::size_t workers = 0;
  for (const StoredFit& fit : model.fits()) {
    items += fit.items;
    workers += fit.state.scanned_workers;
  }
  model.expect_rows(kSurenessTable, count(kSurenessTable, ""), items);
  model.expect_rows(kWorkerIdsTable, count(kWorkerIdsTable, "WHERE s.scanned_votes > 0"), workers);
}

std::string find_damage(const Shadow& shadow) {
  try {
    if (has_later_format(shadow)) return {};
    QueryContext context(shadow.db(), {});
    if (const Kind& kind = stored_kind(shadow); &kind != &classes_kind::kind) {
      AnswerModel(shadow, kind).check(context.get());
      return {};
    }
    const StoredModel model(shadow);
    for (const Layout* layout : kShadowTables) check_values(shadow, *layout, context.get());
    for (const Layout* layout : {&kWorkersTable, &kClassesTable, &kConfusionTable}) {
      read_results(model, relation_stored_in(*layout), false, context.get());
    }
    check_items(model, context.get());
    check_parameters(model, context.get());
    if (model.format() > 1) check_added_tables(model, context.get());
    return {};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::interrupted) throw;
    return error.what();
  }
}

}  // namespace crowd
