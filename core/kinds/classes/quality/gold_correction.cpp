// A worker's gap is its accuracy on the gold less that by the other voters. The gaps are taken to
// be a bias that all share, plus one of the worker's own, plus the luck of the sample. The variance
// of the own biases is DerSimonian and Laird's moment estimate, and sets the weight of the gold.

#include "core/kinds/classes/quality/gold_correction.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/voting.h"
#include "core/kinds/classes/quality/overlap.h"

namespace crowd {
namespace {

// A bias counts only as far as its square exceeds so many times its variance under luck alone.
constexpr double kEvidenceForSharedBias = 3;
constexpr double kEvidenceForOwnBias = 6;
// The leave-one-out flag does not outlast a larger change of the accuracy.
constexpr double kSmallChange = 0.1;

double variance_of_vote(double accuracy) { return std::max(accuracy * (1 - accuracy), 0.05); }

// Where the worker has no vote on the gold, both are 0.
struct Gap {
  double value = 0;
  double luck = 0;  // Its variance without any bias.
};

// The mean gap over the votes on gold. Those on one item err together, so it counts as one draw.
Gap shared_gap(const Votes& pinned, std::span<const WorkerQuality> workers, Runtime& runtime) {
  std::vector<double> sums(pinned.items());
  double independent = 0;
  for (ItemId item = 0; item < pinned.items(); ++item) {
    for (const auto [worker, label] : pinned.on(item)) {
      runtime.poll(1);
      const double accuracy = workers[worker].accuracy.value_or(0);
      sums[item] += (label == pinned.gold(item) ? 1 : 0) - accuracy;
      independent += variance_of_vote(accuracy);
    }
  }
  const auto votes = static_cast<double>(pinned.size());
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / votes;
  double squares = 0;
  for (ItemId item = 0; item < pinned.items(); ++item) {
    squares += std::pow(sums[item] - (mean * static_cast<double>(pinned.on(item).size())), 2);
  }
  return {mean, std::max(squares, independent) / (votes * votes)};
}

double variance_of_own_biases(std::span<const Gap> gaps, double shared) {
  double count = 0;
  double weights = 0;
  double squared_weights = 0;
  double scatter = 0;
  for (const Gap& gap : gaps) {
    if (gap.luck == 0) continue;
    count += 1;
    weights += 1 / gap.luck;
    squared_weights += 1 / (gap.luck * gap.luck);
    scatter += std::pow(gap.value - shared, 2) / gap.luck;
  }
  if (count < 2) return 0;
  // Less a standard deviation, so that luck alone seldom widens the intervals.
  const double excess = scatter - (count - 1) - std::sqrt(2 * (count - 1));
  return std::max(0.0, excess / (weights - (squared_weights / weights)));
}

double width(const WorkerQuality& worker) { return *worker.accuracy_high - *worker.accuracy_low; }

// `shift` is the shared bias, with its variance, and `weight` that of `on_gold`.
void blend(WorkerQuality& worker, const WorkerQuality& on_gold, const Gap& shift, double weight) {
  const double accuracy =
      std::clamp(std::lerp(*worker.accuracy + shift.value, *on_gold.accuracy, weight), 0.0, 1.0);
  const auto margin = [&](std::optional<double> WorkerQuality::* end) {
    const double by_others = std::pow(*(worker.*end) - *worker.accuracy, 2);
    const double by_gold = std::pow(*(on_gold.*end) - *on_gold.accuracy, 2);
    return std::sqrt(std::lerp(by_others + (kZ95 * kZ95 * shift.luck), by_gold, weight));
  };
  const double below = margin(&WorkerQuality::accuracy_low);
  const double above = margin(&WorkerQuality::accuracy_high);
  worker.accuracy = accuracy;
  worker.accuracy_low = std::max(0.0, accuracy - below);
  worker.accuracy_high = std::min(1.0, accuracy + above);
}

std::vector<WorkerQuality> assess_on_gold(const Votes& pinned, Runtime& runtime) {
  std::vector<WorkerId> leaders(pinned.workers());
  std::iota(leaders.begin(), leaders.end(), WorkerId{0});
  const Posterior answers = vote_shares(pinned, Posterior::compact(pinned), runtime);
  return assess_workers(pinned, LeaveOneOut(pinned, std::move(leaders), answers, runtime), runtime);
}

}  // namespace

void correct_by_random_gold(const Votes& votes, std::span<WorkerQuality> workers,
                            Runtime& runtime) {
  const auto is_pinned = [&](ItemId item, WorkerId /*worker*/) {
    return votes.gold(item) != kNoClass;
  };
  const Votes pinned = select_votes(votes, is_pinned, runtime).votes;
  // A few items cannot show whether they are typical, however many votes they have.
  if (pinned.items() < 2 * kFewestToJudge || pinned.items() == votes.items()) return;
  const std::vector<WorkerQuality> on_gold = assess_on_gold(pinned, runtime);
  std::vector<Gap> gaps(workers.size());
  double best_on_gold = 0;
  for (WorkerId id = 0; id < workers.size(); ++id) {
    runtime.poll(1);
    if (!on_gold[id].accuracy) continue;
    // The leave-one-out estimate holds the gold too, so only the other votes can make a gap.
    const double others = 1 - (static_cast<double>(on_gold[id].votes) / workers[id].votes);
    if (on_gold[id].votes >= kFewestToJudge) {
      best_on_gold = std::max(best_on_gold, *on_gold[id].accuracy);
    }
    gaps[id] = {
        *on_gold[id].accuracy - *workers[id].accuracy,
        variance_of_vote(*workers[id].accuracy) * std::max(others, 0.25) / on_gold[id].votes};
  }
  const Gap shared = shared_gap(pinned, workers, runtime);
  const double own_variance = variance_of_own_biases(gaps, shared.value);
  const double belief_in_shared = std::max(
      0.0, 1 - (kEvidenceForSharedBias * shared.luck / ((shared.value * shared.value) + 1e-12)));

  for (WorkerId id = 0; id < workers.size(); ++id) {
    runtime.poll(1);
    WorkerQuality& worker = workers[id];
    if (!worker.accuracy) continue;
    const double before = *worker.accuracy;
    Gap shift{belief_in_shared * shared.value, belief_in_shared * shared.luck};
    if (!on_gold[id].accuracy) {
      shift.luck += own_variance;
      blend(worker, WorkerQuality(worker), shift, 0);
      // The votes have misjudged too many others for their flag to stand.
      if (is_flagged(worker) && std::sqrt(own_variance) > 2 * kSmallChange) {
        worker.flag = WorkerFlag::too_new;
      }
      continue;
    }
    const Gap& gap = gaps[id];
    // One worker may stand far out from a crowd that is otherwise judged well.
    const double variance = std::max(
        own_variance, std::pow(gap.value - shift.value, 2) - (kEvidenceForOwnBias * gap.luck));
    const bool gold_says_more =
        on_gold[id].votes == worker.votes || width(on_gold[id]) < width(worker);
    const double weight = gold_says_more ? 1 : variance / (variance + gap.luck);
    blend(worker, on_gold[id], shift, weight);
    const bool is_overturned = std::abs(*worker.accuracy - before) > kSmallChange;
    const bool is_best =
        on_gold[id].votes >= kFewestToJudge && on_gold[id].accuracy == best_on_gold;
    const bool gold_decides = on_gold[id].flag != WorkerFlag::too_new &&
                              (weight >= 0.5 || worker.flag == WorkerFlag::too_new);
    if (gold_decides || (is_overturned && weight >= 0.5) || (is_best && is_flagged(worker))) {
      worker.flag = on_gold[id].flag;
    }
  }
}

}  // namespace crowd
