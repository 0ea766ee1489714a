#include "extension/store/upgrade.h"

#include <algorithm>
#include <numeric>

#include "core/kinds/classes/input/alignment.h"
#include "extension/store/model_writer.h"
#include "extension/store/numbered_writer.h"

namespace crowd {
namespace {

bool has_own_table(const Shadow& shadow, const Layout& layout) {
  try {
    const ShadowRows rows(shadow, layout, {});
    return true;
  } catch (const Error&) {
    return false;
  }
}

// One fit on its way to format 2. Its workers' positions become their numbers.
class FitUpgrade {
 public:
  FitUpgrade(const StoredModel& model, const StoredFit& fit, Runtime& runtime)
      : model_(model), shadow_(model.shadow()), fit_(fit), runtime_(runtime) {
    ShadowRows rows(shadow_, kWorkersTable, {"position", "worker", "votes"},
                    "WHERE s.fit = ?1 ORDER BY s.position");
    for (rows.seek(fit.id); rows.step() && std::cmp_equal(rows[0].integer(), workers_.size());) {
      runtime.poll(64);
      workers_.push_back(rows[1]);
      votes_.push_back(static_cast<std::uint32_t>(rows[2].integer()));
    }
    model.expect_rows(kWorkersTable, workers_.size(), fit.workers);
    unplaced_.assign(votes_.begin(), votes_.end());
  }

  void compare_with(const Group& today) {
    today_ = &today;
    fingerprint_ = Fingerprint::of(today, runtime_);
    finder_.emplace(today.data);
    NameIndex known(CaseRule::keep, "", "");
    for (std::size_t at = 0; at < workers_.size(); ++at) known.add(workers_[at]);
    numbers_ = find_all(known, today.data.workers, runtime_);
  }

  void add_item(const ShadowRows& row, SurenessWriter& sureness) {
    const std::int64_t hash = row.get("votes_hash").integer();
    items_hash_ += static_cast<std::uint64_t>(hash);
    const auto item = finder_ ? finder_->find(row.get("item")) : std::nullopt;
    std::span<const Vote> votes;
    if (item && *item < today_->data.votes.items()) votes = today_->data.votes.on(*item);
    const auto is_known = [&](const Vote& vote) { return numbers_[vote.worker] < votes_.size(); };
    const SurenessKey key = SurenessKey::in(row);
    if (!item || fingerprint_.items[*item] != hash || !std::ranges::all_of(votes, is_known)) {
      changed_.emplace_back(key, OwnedValue(key.lookup));
      return;
    }
    for (const Vote& vote : votes) --unplaced_[numbers_[vote.worker]];
    sureness.add(key, voters_json(votes, numbers_), false);
  }

  // If only one item has changed, as under a trigger, it had the votes that no other item has.
  void add_changed_items(SurenessWriter& sureness) {
    const bool can_tell =
        changed_.size() == 1 &&
        std::ranges::all_of(unplaced_, [](auto left) { return left >= 0; }) &&
        std::reduce(unplaced_.begin(), unplaced_.end()) == changed_.front().first.votes;
    std::vector<Vote> votes;
    for (WorkerId worker = 0; can_tell && worker < unplaced_.size(); ++worker) {
      votes.insert(votes.end(), static_cast<std::size_t>(unplaced_[worker]), {worker, kNoClass});
    }
    const std::string voters = voters_json(votes, NumberedWorkers(workers_).numbers);
    for (auto& [key, lookup] : changed_) {
      runtime_.poll(128);
      key.lookup = lookup.view();
      sureness.add(key, can_tell ? Value(voters) : Value(), true);
    }
  }

  void write_numbered_rows(NumberedWriter& writer) {
    const StoredParameters stored(model_, fit_, as_stored(fit_), CaseRule::keep, runtime_);
    const std::vector<std::string_view> columns{"worker", "true_label", "given_label",
                                                "probability", "count"};
    ValueList cells;
    ShadowRows rows(shadow_, kConfusionTable, columns, "WHERE s.fit = ?1 ORDER BY s.position");
    for (rows.seek(fit_.id); rows.step(); runtime_.poll(64)) {
      for (std::size_t at = 0; at < columns.size(); ++at) cells.push_back(rows[at]);
    }
    ShadowRows summary(shadow_, kFitsTable, {"notes"}, "WHERE s.fit = ?1");
    const OwnedValue notes(summary.seek(fit_.id).step() ? summary[0] : Value());
    FitState state = fit_.state;
    state.items_hash = static_cast<std::int64_t>(items_hash_);
    const std::int64_t hash = writer.write({.fit = fit_.id,
                                            .has_rows = true,
                                            .group_key = fit_.key.view(),
                                            .state = state,
                                            .notes = notes.view(),
                                            .workers = NumberedWorkers(workers_),
                                            .worker_votes = votes_,
                                            .classes = model_.classes(fit_),
                                            .parameters = stored.for_workers(workers_, runtime_),
                                            .changes = stored.changes_for(workers_, runtime_),
                                            .confusion_rows = cells.size() / columns.size(),
                                            .confusion_cell =
                                                [&](std::size_t row, std::size_t column) {
                                                  return cells[(row * columns.size()) + column];
                                                }},
                                           runtime_);
    shadow_.run(
        kFitsTable,
        concat("UPDATE ", shadow_.table(kFitsTable), " SET parameters_hash = ?1 WHERE fit = ?2"),
        {hash, fit_.id});
  }

 private:
  const StoredModel& model_;
  const Shadow& shadow_;
  const StoredFit& fit_;
  Runtime& runtime_;
  ValueList workers_;
  std::vector<std::uint32_t> votes_;
  std::vector<std::int64_t> unplaced_;  // Each worker's votes that are on no unchanged item so far.
  std::uint64_t items_hash_ = 0;
  std::vector<std::pair<SurenessKey, OwnedValue>> changed_;  // With the key's lookup.

  const Group* today_ = nullptr;
  Fingerprint fingerprint_;
  std::optional<ItemFinder> finder_;
  std::vector<std::uint32_t> numbers_;  // Of today's workers.
};

}  // namespace

void create_added_tables(const Shadow& shadow) {
  for (const Layout* const& layout : kAddedTables) {
    if (!has_own_table(shadow, *layout)) shadow.create_tables({&layout, 1});
    shadow.run(*layout, "DELETE FROM " + shadow.table(*layout));
  }
}

void upgrade_model(const Shadow& shadow, const GroupedData& inputs, Runtime& runtime) {
  create_added_tables(shadow);
  const StoredModel model(shadow);
  std::vector<FitUpgrade> fits;
  fits.reserve(model.fits().size());
  for (const StoredFit& fit : model.fits()) fits.emplace_back(model, fit, runtime);
  for (const Group& group : inputs.groups) {
    const StoredFit* const fit = model.fit_for(group.key.view());
    if (fit != nullptr) fits[model.place_of(fit->id, kFitsTable)].compare_with(group);
  }

  SurenessWriter sureness(shadow);
  NumberedWriter numbered(shadow);
  std::vector<std::string_view> columns = SurenessKey::columns();
  columns.insert(columns.end(), {"item", "votes_hash"});
  begin_writing(shadow);
  for (ShadowRows rows(shadow, kItemsTable, columns, "ORDER BY s.id"); rows.step();) {
    runtime.poll(256);
    fits[model.place_of(rows.get("fit").integer(), kItemsTable)].add_item(rows, sureness);
  }
  for (FitUpgrade& fit : fits) {
    fit.add_changed_items(sureness);
    fit.write_numbered_rows(numbered);
  }
  end_item_writing(shadow, 0);
}

}  // namespace crowd
