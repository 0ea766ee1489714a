#include <algorithm>
#include <bit>

#include "core/base/random.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/registry.h"
#include "extension/store/revision.h"
#include "extension/store/stored_parameters.h"

namespace crowd {
namespace {

// Up to here a fresh fit is quick, and a few votes can change which optimum is best.
constexpr std::size_t kMostVotesFittedAfresh = 50'000;
// Of the votes or of the pins, since the last fresh fit.
constexpr double kShareToRestart = 0.1;
// Of the votes, since the parameters were fitted. Most methods stop short of their optimum, so
// further rounds would relabel more items than fewer changes than this do.
constexpr double kShareToResume = 0.005;
// A worker's parameters are due once both this share and this number of their votes have changed.
constexpr double kWorkerShareToResume = 0.1;
constexpr double kWorkerVotesToResume = 10;

constexpr std::string_view kTotalsBlock = "totals";
constexpr std::string_view kByWorkerBlock = "by_worker";
constexpr std::string_view kUpdateNote = "made by 'update'";

// Every vote on an item counts as changed if one of them, or the item's pin, has.
struct Changes {
  double since_fresh_fit = 0;     // Votes, up to the last resumed fit.
  double since_last_fit = 0;      // Votes.
  double changed_pins = 0;        // Since the last fresh fit.
  double pins = 0;                // All that there are.
  double history_hash = 0;        // Of the history in force.
  std::vector<double> by_worker;  // Since the last fit.

  static Changes none(const Group& group, Runtime& runtime);

  static Changes read(const Parameters& blocks, std::size_t workers) {
    const auto totals = blocks.shared(kTotalsBlock, 5);
    const auto counts = blocks.per_worker(kByWorkerBlock, workers, 1);
    return {totals[0], totals[1], totals[2], totals[3], totals[4], {counts.begin(), counts.end()}};
  }

  Parameters blocks() const {
    Parameters blocks;
    blocks.set_shared(kTotalsBlock,
                      {since_fresh_fit, since_last_fit, changed_pins, pins, history_hash});
    blocks.set_per_worker(kByWorkerBlock, 1, by_worker, {0});
    return blocks;
  }
};

// A worker without a record, who shifts the others' ids, leaves it as it is.
std::uint32_t hash_of_history(std::span<const double> counts, Runtime& runtime) {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    runtime.poll(1);
    if (counts[at] == 0) continue;
    hash = mix_bits(hash ^ std::bit_cast<std::uint32_t>(static_cast<float>(counts[at])));
  }
  return static_cast<std::uint32_t>(hash);
}

bool is_pinned(const Votes& votes, ItemId item) {
  const Reference* const reference = votes.reference();
  return votes.gold(item) != kNoClass ||
         (reference != nullptr && reference->is_pinned && reference->decides[item]);
}

Changes Changes::none(const Group& group, Runtime& runtime) {
  const Votes& votes = group.data.votes;
  Changes changes{.history_hash = static_cast<double>(hash_of_history(group.history, runtime)),
                  .by_worker = std::vector<double>(votes.workers())};
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (is_pinned(votes, item)) ++changes.pins;
  }
  return changes;
}

// What sets today's votes apart from those of the stored rows.
struct Difference {
  double votes = 0;
  double pins = 0;
  bool has_new_items = false;
};

// Also adds each worker's changed votes to `changes`.
Difference compare(const Votes& votes, std::span<const StoredItem> earlier, const StoredFit& fit,
                   double pins, Changes& changes, Runtime& runtime) {
  // The larger of the two sides, less what they share, counts deletions too.
  Difference difference{
      std::max<double>(fit.state.scanned_votes, static_cast<double>(votes.size())),
      std::max(changes.pins, pins)};
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (earlier[item].same_votes) {
      difference.votes -= static_cast<double>(votes.on(item).size());
      if (is_pinned(votes, item)) --difference.pins;
      continue;
    }
    if (earlier[item].id == 0 || earlier[item].updated_alone) difference.has_new_items = true;
    for (const Vote& vote : votes.on(item)) ++changes.by_worker[vote.worker];
  }
  return difference;
}

bool is_any_worker_due(const Votes& votes, std::span<const double> changed) {
  const std::vector<std::uint32_t> all = votes.count_by_worker();
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (changed[worker] >= std::max(kWorkerVotesToResume, kWorkerShareToResume * all[worker])) {
      return true;
    }
  }
  return false;
}

bool may_resume(const Group& group, const Estimator& estimator) {
  return estimator.incremental != nullptr && !group.pretrained &&
         group.data.votes.size() > kMostVotesFittedAfresh && group.data.votes.classes() > 1;
}

WarmStart warm_start(Parameters parameters, const Votes& votes,
                     std::span<const StoredItem> earlier) {
  WarmStart start{std::move(parameters), std::vector<ClassId>(votes.items())};
  for (ItemId item = 0; item < votes.items(); ++item) {
    start.settled[item] = earlier[item].same_votes ? earlier[item].label : kNoClass;
  }
  return start;
}

std::shared_ptr<const Fit> kept_fit(Fit fit, Parameters parameters) {
  fit.parameters = std::move(parameters);
  std::erase_if(fit.notes, [](const std::string& note) { return note.starts_with(kUpdateNote); });
  fit.notes.push_back(concat(kUpdateNote, " with the stored parameters, since few votes changed"));
  return std::make_shared<const Fit>(std::move(fit));
}

}  // namespace

Parameters no_changes(const Group& group, const Estimator& estimator, Runtime& runtime) {
  return may_resume(group, estimator) ? Changes::none(group, runtime).blocks() : Parameters();
}

Resumption resume(const StoredModel& model, const Request& request,
                  std::span<const StoredItem> earlier, Group& group, Runtime& runtime) {
  const Estimator& estimator = *request.estimator;
  if (!may_resume(group, estimator)) return {};
  const Votes& votes = group.data.votes;
  const StoredFit& fit = *model.fit_for(group.key.view());
  // Under the rule refuse, a worker who has left would clash with a new one in another case.
  const CaseRule rule =
      request.rules.worker_case == CaseRule::fold ? CaseRule::fold : CaseRule::keep;
  const StoredParameters stored(model, fit, estimator, rule, runtime);
  const Parameters counts = stored.changes_for(group.data.workers, runtime);
  const Changes today = Changes::none(group, runtime);
  // Without counts, the stored fit may be the end of any chain of updates.
  if (counts.blocks().empty()) return {today.blocks(), true};

  Changes changes = Changes::read(counts, votes.workers());
  const Difference difference = compare(votes, earlier, fit, today.pins, changes, runtime);
  changes.since_last_fit += difference.votes;
  changes.changed_pins += difference.pins;
  changes.pins = today.pins;
  const auto size = static_cast<double>(votes.size());
  if (changes.since_fresh_fit + changes.since_last_fit > kShareToRestart * size ||
      changes.changed_pins > kShareToRestart * today.pins ||
      changes.history_hash != today.history_hash) {
    return {today.blocks(), true};
  }

  Parameters parameters = stored.for_workers(group.data.workers, runtime);
  const auto [can_skip_fit, streams] = *estimator.incremental;
  const bool may_keep = can_skip_fit && !(streams && difference.has_new_items);
  if (may_keep && difference.pins == 0 && changes.since_last_fit < kShareToResume * size &&
      !is_any_worker_due(votes, changes.by_worker)) {
    const std::vector<OptionSpec> specs = option_specs(estimator);
    Fit kept = model.summary(fit, specs);
    kept.chosen = kept.chosen.resolve(specs, model.shadow().title());
    group.pretrained = kept_fit(std::move(kept), std::move(parameters));
    return {changes.blocks()};
  }
  group.warm_start = warm_start(std::move(parameters), votes, earlier);
  // The least charge limits how often one fit is resumed. A stream runs no rounds on old items.
  changes.since_fresh_fit += std::max(changes.since_last_fit, streams ? 0 : kShareToResume * size);
  changes.since_last_fit = 0;
  changes.by_worker = today.by_worker;
  return {changes.blocks()};
}

}  // namespace crowd
