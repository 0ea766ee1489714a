#include "extension/store/item_revision.h"

#include <algorithm>
#include <bit>

#include "core/kinds/classes/quality/workers.h"
#include "core/kinds/classes/registry.h"
#include "extension/store/posterior_codec.h"
#include "extension/store/stored_parameters.h"

namespace crowd {
namespace {

// A fit that an item update had to make may rest on two or three votes. It is made again whenever
// its votes have doubled, up to this many, where a fit still takes only milliseconds.
constexpr std::int64_t kMostVotesRefitted = 2000;

// Letter case that the rule refuses counts as another class, and the fit that follows says why.
CaseRule rule_for_classes(const StoredFit& fit) {
  return fit.options->text("case") == "fold" ? CaseRule::fold : CaseRule::keep;
}

}  // namespace

bool may_be_same_key(const Value& left, const Value& right) {
  const auto read = [](const Value& value) {
    const Value number = number_of(value);
    return key_of(number.is_null() ? value : number);
  };
  return read(left) == read(right);
}

std::vector<CountedItem> find_item_rows(const Shadow& shadow, const Value& item,
                                        const Value& group_key) {
  std::vector<CountedItem> found;
  ShadowRows rows(shadow, kItemsTable, {}, "WHERE s.lookup = ?1");
  for (rows.seek(lookup_key(item)); rows.step();) {
    if (!may_be_same_key(rows.get("item"), item)) continue;
    if (!group_key.is_null() && !may_be_same_key(rows.get("group_key"), group_key)) continue;
    const SurenessKey key = SurenessKey::in(rows);
    found.push_back({.fit = key.fit,
                     .item = OwnedValue(rows.get("item")),
                     .group_key = OwnedValue(rows.get("group_key")),
                     .label = OwnedValue(rows.get("label")),
                     .stored = {.id = key.id,
                                .confidence = key.confidence,
                                .is_gold = key.is_gold,
                                .votes = key.votes},
                     .votes_hash = rows.get("votes_hash").integer(),
                     .posterior = std::string(rows.get("posterior").bytes()),
                     .voters = read_voters(shadow, key)});
  }
  return found;
}

ItemRevision::ItemRevision(const StoredModel& model, const StoredFit& fit, const Value& item,
                           std::span<const CountedItem> rows, Group* today)
    : model_(model),
      shadow_(model.shadow()),
      fit_(fit),
      item_(item),
      today_(today),
      classes_(rule_for_classes(fit), "", "") {
  for (const CountedItem& row : rows) {
    if (row.fit == fit.id) rows_.push_back(&row);
  }
}

bool ItemRevision::prepare(const Request& request, Runtime& runtime) {
  if (fit_.items == 0 || !adopt_classes(runtime) || !adopt_workers(runtime)) return false;
  compare_rows(runtime);
  if (!count_changes() || fit_.items + added_items_ <= 0 || has_outgrown_parameters()) return false;
  if (today_ == nullptr || today_->pretrained) return true;  // By the option model.
  auto stored = std::make_shared<Fit>();
  stored->parameters = read_parameters_of(shadow_, fit_, known_, runtime);
  const std::vector<OptionSpec> specs = option_specs(*request.estimator);
  stored->chosen = fit_.options->only(specs).resolve(specs, shadow_.title());
  today_->pretrained = std::move(stored);
  return true;
}

bool ItemRevision::adopt_classes(Runtime& runtime) {
  const ValueList classes = model_.classes(fit_);
  for (std::size_t at = 0; at < classes.size(); ++at) classes_.add(classes[at]);
  if (today_ == nullptr) return true;
  Dataset& data = today_->data;
  const std::vector<ClassId> places = find_all(classes_, data.classes, runtime);
  if (std::ranges::count(places, Interner::kAbsent) > 0) return false;
  if (today_->pretrained && data.votes.size() > 0 && places.size() != classes.size()) return false;
  widen_classes(data, classes, places, fit_.options->has("classes"), runtime);
  data.classes = classes;
  today_->key = fit_.key;
  return true;
}

bool ItemRevision::adopt_workers(Runtime& runtime) {
  if (today_ == nullptr) return true;
  WorkerIds ids(shadow_);
  std::optional<std::uint32_t> unused;
  ValueList& workers = today_->data.workers;
  ValueList spelled;
  for (std::size_t at = 0; at < workers.size(); ++at) {
    runtime.poll(256);
    WorkerIds::Match match = ids.find(fit_, workers[at]);
    if (match.clashes) return false;
    if (!match.worker) unused = unused ? *unused + 1 : ids.next_number(fit_);
    numbers_.push_back(match.worker ? match.worker->number : unused.value_or(0));
    spelled.push_back(match.worker ? match.worker->name.view() : workers[at]);
    known_.push_back(std::move(match.worker));
  }
  workers = std::move(spelled);
  return true;
}

void ItemRevision::compare_rows(Runtime& runtime) {
  std::optional<ItemFinder> finder;
  if (today_ != nullptr) {
    fingerprint_ = Fingerprint::of(*today_, runtime);
    earlier_.resize(today_->data.items.size());
    finder.emplace(today_->data);
  }
  for (const CountedItem* row : rows_) {
    const auto item = finder ? finder->find(row->item.view()) : std::nullopt;
    if (item) {
      earlier_[*item] = row->stored;
      earlier_[*item].same_votes = row->votes_hash == fingerprint_.items[*item];
      if (earlier_[*item].same_votes) continue;
    } else {
      gone_.push_back(row->stored.id);
    }
    replaced_.push_back(row);
  }
  for (ItemId item = 0; item < earlier_.size(); ++item) {
    if (!earlier_[item].same_votes && may_be_same_key(today_->data.items[item], item_)) {
      written_.push_back(item);
    }
  }
}

// All but the new labels, which are not known yet.
bool ItemRevision::count_changes() {
  std::vector<ClassEntry> entries;
  for (const CountedItem* row : replaced_) {
    if (!row->voters) return false;
    const Value label = row->label.view();
    const ClassId label_id = label.is_null() ? 0 : classes_.find(label);
    if (label_id == Interner::kAbsent || !decode_posterior(row->posterior, fit_.classes, entries)) {
      throw shadow_.damage(kItemsTable,
                           concat("holds an unsound row for ", describe(row->item.view())));
    }
    if (!label.is_null()) --by_class_[label_id].items;
    for (const ClassEntry& entry : entries) by_class_[entry.label].votes -= entry.votes;
    for (const std::uint32_t number : *row->voters) --by_worker_[number];
    added_votes_ -= row->stored.votes;
    added_hash_ -= static_cast<std::uint64_t>(row->votes_hash);
    --added_items_;
  }
  for (const ItemId item : written_) {
    added_hash_ += static_cast<std::uint64_t>(fingerprint_.items[item]);
    ++added_items_;
    if (item >= today_->data.votes.items()) continue;
    for (const Vote& vote : today_->data.votes.on(item)) {
      ++by_class_[vote.label].votes;
      ++by_worker_[numbers_[vote.worker]];
      ++added_votes_;
    }
  }
  return true;
}

bool ItemRevision::has_outgrown_parameters() const {
  const std::int64_t votes = fit_.votes + added_votes_;
  const bool is_young = fit_.state.provisional && votes <= kMostVotesRefitted;
  if (is_young && added_votes_ > 0 && votes >= 2 * std::int64_t{fit_.state.fitted_votes}) {
    return true;
  }
  // Parameters that have hardly seen a class would overrule every vote for it.
  ShadowRows stored(shadow_, kClassesTable, {"votes"}, "WHERE fit = ?1 AND position = ?2");
  for (const auto& [label, change] : by_class_) {
    if (change.votes <= 0 || !stored.seek(fit_.id, label).step()) continue;
    const auto before = static_cast<std::uint64_t>(stored[0].integer());
    stored.reset();
    const bool is_rare = 8 * before < static_cast<std::uint64_t>(votes);
    const bool has_doubled = std::bit_floor(before + change.votes) > before;
    if (before == 0 || (is_young && is_rare && has_doubled)) return true;
  }
  return false;
}

void ItemRevision::write(ItemWriter& items, const Options& options, Runtime& runtime) {
  if (changes_nothing()) return;
  items.remove(gone_, runtime);
  if (!written_.empty()) {
    const Dataset& data = today_->data;
    items.write({fit_.id,
                 {*today_, options, runtime},
                 fingerprint_,
                 earlier_,
                 NumberedWorkers(data.workers, numbers_),
                 true},
                written_);
    for (const ItemId item : written_) {
      const ClassId label = item < data.votes.items() ? today_->fit->posterior.verdict(item).label
                                                      : data.pin_of(item);
      if (label != kNoClass) ++by_class_[label].items;
    }
  }
  write_class_counts();
  write_totals(write_worker_counts());
}

void ItemRevision::write_class_counts() const {
  Statement add = shadow_.prepare(
      kClassesTable,
      concat("UPDATE ", shadow_.table(kClassesTable),
             " SET votes = votes + ?3, items = items + ?4 WHERE fit = ?1 AND position = ?2"));
  for (const auto& [label, change] : by_class_) {
    if (change.votes == 0 && change.items == 0) continue;
    add.bind(1, fit_.id).bind(2, label).bind(3, change.votes).bind(4, change.items).run();
  }
}

// Returns how many more workers have a vote.
std::int64_t ItemRevision::write_worker_counts() const {
  for (std::size_t at = 0; at < known_.size(); ++at) {
    if (known_[at] || !by_worker_.contains(numbers_[at])) continue;
    const Value name = today_->data.workers[at];
    ShadowWriter(shadow_, kWorkerIdsTable)
        << fit_.id << numbers_[at] << name << worker_lookup(name).view() << 0 << 0;
  }
  const std::string table = shadow_.table(kWorkersTable);
  constexpr std::string_view kOfWorker = " WHERE fit = ?1 AND position = ?2";
  ShadowRows stored(shadow_, kWorkersTable, {"votes"}, kOfWorker);
  std::int64_t added = 0;
  for (const auto& [number, change] : by_worker_) {
    if (change == 0) continue;
    const std::int64_t before = stored.seek(fit_.id, number).step() ? stored[0].integer() : 0;
    stored.reset();
    if (before + change < 0) throw shadow_.damage(kWorkersTable, "lacks some votes of a worker");
    if (before == 0) {
      const KnownWorker worker = WorkerIds(shadow_).at(fit_, number);
      shadow_.run(kWorkersTable,
                  concat("INSERT INTO ", table, "(fit, position, worker, votes, gold_votes, flag, ",
                         "changed_votes) VALUES (?1, ?2, ?3, ?4, 0, ?5, ?4)"),
                  {fit_.id, number, worker.name.view(), change, flag_name(WorkerFlag::too_new)});
      ++added;
    } else if (before + change == 0) {
      shadow_.run(kWorkersTable, concat("DELETE FROM ", table, kOfWorker), {fit_.id, number});
      --added;
    } else {
      // A full update sees their added votes on the item, but not the deleted ones.
      shadow_.run(kWorkersTable,
                  concat("UPDATE ", table, " SET votes = ?3, changed_votes = changed_votes + ?4",
                         kOfWorker),
                  {fit_.id, number, before + change, std::max<std::int64_t>(0, -change)});
    }
  }
  return added;
}

void ItemRevision::write_totals(std::int64_t added_workers) const {
  const FitState& state = fit_.state;
  const std::int64_t updates = state.item_updates + 1;
  const std::string states = shadow_.table(kFitStateTable);
  const std::uint64_t hash = static_cast<std::uint64_t>(state.items_hash) + added_hash_;
  shadow_.run(kFitStateTable,
              concat("UPDATE ", states, " SET item_updates = ?2, items_hash = ?3 WHERE fit = ?1"),
              {fit_.id, updates, hash});
  const std::string age = concat(counted(static_cast<std::uint64_t>(updates), "item update"),
                                 " used the stored parameters, which were fitted on ",
                                 counted(state.fitted_votes, "vote"));
  shadow_.run(kFitsTable,
              concat("UPDATE ", shadow_.table(kFitsTable),
                     " SET votes = ?2, items = ?3, workers = ?4, objective = NULL, ",
                     "log_likelihood = NULL, notes = coalesce((SELECT s.notes || '; ' FROM ",
                     states, " AS s WHERE s.fit = ?1), '') || ?5 WHERE fit = ?1"),
              {fit_.id, fit_.votes + added_votes_, fit_.items + added_items_,
               fit_.workers + added_workers, age});
}

}  // namespace crowd
