#include "core/kinds/classes/quality/assessment.h"

#include <algorithm>

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/gold_sample.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/model/tie_breakers.h"
#include "core/kinds/classes/model/voting.h"
#include "core/kinds/classes/quality/gold_correction.h"
#include "core/kinds/classes/quality/gold_record.h"

namespace crowd {
namespace {

// The others are judged by the answers that this design settles on, so an error that both of a pair
// make looks right. Tie-breakers are judged by the gold alone.
std::vector<WorkerQuality> assess_with_tie_breakers(const Votes& votes,
                                                    const std::vector<bool>& breakers,
                                                    Runtime& runtime) {
  const VotePart part = select_votes(
      votes,
      [&](ItemId item, WorkerId worker) {
        return !breakers[worker] || votes.gold(item) != kNoClass;
      },
      runtime);
  std::vector<ClassId> pins;
  for (const ItemId item : part.items) {
    runtime.poll(votes.on(item).size());
    ClassId& pin = pins.emplace_back(votes.gold(item));
    for (const auto [worker, label] : votes.on(item)) {
      if (breakers[worker] && pin == kNoClass) pin = label;
    }
    const auto on_item = votes.on(item);
    if (pin == kNoClass && on_item.size() == 2 && on_item[0].label == on_item[1].label) {
      pin = on_item[0].label;
    }
  }
  const Votes decided = part.votes.with_gold(std::move(pins));
  const Posterior shares = vote_shares(decided, Posterior::compact(decided), runtime);
  std::vector<WorkerQuality> workers =
      assess_workers(decided, fit_leave_one_out(decided, shares, runtime), runtime);
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  for (WorkerId id = 0; id < workers.size(); ++id) workers[id].votes = counts[id];
  return workers;
}

std::vector<WorkerQuality> assess_by_others(const Votes& votes, const Posterior& posterior,
                                            const LeaveOneOut* model, Runtime& runtime) {
  if (const std::vector<bool> breakers = find_tie_breakers(votes, runtime); !breakers.empty()) {
    return assess_with_tie_breakers(votes, breakers, runtime);
  }
  if (model != nullptr) return assess_workers(votes, *model, runtime);
  return assess_workers(votes, fit_leave_one_out(votes, posterior, runtime), runtime);
}

// The leave-one-out estimate already allows for the errors that no vote reveals, so pinned
// corrections would count them twice. They only set bounds, unless they cover most of a worker's
// votes.
std::vector<WorkerQuality> assess_with_picked_gold(const Votes& votes, const Posterior& posterior,
                                                   const LeaveOneOut* model, Runtime& runtime) {
  std::vector<WorkerQuality> workers =
      assess_by_others(votes.with_gold({}), posterior, nullptr, runtime);
  const std::vector<GoldRecord> records = pin_records(votes, runtime);
  std::vector<WorkerQuality> with_pins;
  for (WorkerId id = 0; id < workers.size(); ++id) {
    runtime.poll(1);
    WorkerQuality& worker = workers[id];
    const GoldRecord& record = records[id];
    if (2 * record.votes > worker.votes) {
      if (with_pins.empty()) with_pins = assess_by_others(votes, posterior, model, runtime);
      worker = with_pins[id];
    } else if (worker.accuracy) {
      const double all = worker.votes;
      const double most = (worker.votes - record.votes + record.right) / all;
      for (auto* share : {&worker.accuracy, &worker.accuracy_low, &worker.accuracy_high}) {
        *share = std::clamp(share->value_or(0), record.right / all, most);
      }
    }
  }
  return workers;
}

std::vector<WorkerQuality> assess_with_gold(const Votes& votes, const Posterior& posterior,
                                            const Parameters& parameters, const LeaveOneOut* model,
                                            Runtime& runtime) {
  if (!votes.has_gold()) return assess_by_others(votes, posterior, model, runtime);
  if (!gold_is_random(votes, parameters, runtime)) {
    return assess_with_picked_gold(votes, posterior, model, runtime);
  }
  std::vector<WorkerQuality> workers = assess_by_others(votes, posterior, model, runtime);
  correct_by_random_gold(votes, workers, runtime);
  return workers;
}

// By the reference's consensus. Where that ties, there is nothing to judge by.
std::vector<WorkerQuality> assess_others(const Votes& votes, const Fit& fit, Runtime& runtime) {
  const Reference& reference = *votes.reference();
  const VotePart part = select_votes(
      votes,
      [&](ItemId item, WorkerId worker) {
        const bool is_tied =
            reference.is_pinned && reference.decides[item] && votes.gold(item) == kNoClass;
        return !reference.workers[worker] && !is_tied;
      },
      runtime);
  const Posterior posterior = posterior_of_items(fit.posterior, part.items, part.votes, runtime);
  return assess_with_gold(part.votes, posterior, fit.parameters, nullptr, runtime);
}

// As a crowd of their own, with only the gold that the user gave.
std::vector<WorkerQuality> assess_reference(const Votes& votes, Runtime& runtime) {
  const Reference& reference = *votes.reference();
  const VotePart part = select_votes(
      votes, [&](ItemId /*item*/, WorkerId worker) { return reference.workers[worker]; }, runtime);
  std::vector<ClassId> pins;
  pins.reserve(part.items.size());
  for (const ItemId item : part.items) {
    pins.push_back(reference.decides[item] ? kNoClass : votes.gold(item));
  }
  Votes own = part.votes.with_gold(std::move(pins));
  // What is known of the sample is about the reference's items, and not about these pins.
  if (own.gold_sample() == GoldSample::random) own.set_gold_sample(GoldSample::unknown);
  const Posterior shares = vote_shares(own, Posterior::compact(own), runtime);
  return assess_with_gold(own, shares, {}, nullptr, runtime);
}

}  // namespace

std::vector<WorkerQuality> assess_workers(const Votes& votes, const Fit& fit, Runtime& runtime,
                                          const LeaveOneOut* model) {
  if (votes.reference() == nullptr) {
    return assess_with_gold(votes, fit.posterior, fit.parameters, model, runtime);
  }
  std::vector<WorkerQuality> workers = assess_others(votes, fit, runtime);
  const std::vector<WorkerQuality> reference = assess_reference(votes, runtime);
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  for (WorkerId id = 0; id < workers.size(); ++id) {
    if (is_reference(votes, id)) workers[id] = reference[id];
    workers[id].votes = counts[id];
  }
  return workers;
}

}  // namespace crowd
