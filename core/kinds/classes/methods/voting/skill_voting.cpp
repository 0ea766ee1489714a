// Three methods of weighted voting, in which a worker's weight is a skill from 0 to 1: the share of
// their votes that are taken to be right. A class's probability is its share of the skill behind an
// item's votes. The methods differ in what they take to be right.
//
// As described by Crowd-Kit (Ustalov, Pavlichenko and Tseitlin, Learning from Crowds with
// Crowd-Kit, JOSS 2024).
//
// Departure: a vote for one of t tied classes counts as 1/t of an agreement.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "core/base/text.h"
#include "core/engine/item_pass.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd {
namespace {

// Each worker's `right` over their `judged` votes. A worker with none gets the crowd's share.
std::vector<double> shares_right(std::span<const double> right,
                                 std::span<const std::uint32_t> judged) {
  const double pooled = std::accumulate(right.begin(), right.end(), 0.0) /
                        std::max(1.0, std::accumulate(judged.begin(), judged.end(), 0.0));
  std::vector<double> shares(right.size());
  std::ranges::transform(right, judged, shares.begin(), [&](double hits, std::uint32_t count) {
    return count > 0 ? hits / count : pooled;
  });
  return shares;
}

// Measures how often each worker sides with the winner of a weighted vote.
class ConsensusAgreement {
 public:
  ConsensusAgreement(const Votes& votes, Runtime& runtime)
      : votes_(votes),
        vote_counts_(votes.count_by_worker()),
        sweep_(votes.starts(), votes.workers(), 1, runtime) {}

  // A pin always wins. Each of t tied classes wins 1/t, so that class order does not matter.
  std::vector<double> under(std::span<const double> skills) {
    const auto agreeing = sweep_.run([&](ItemId begin, ItemId end, double* sums) {
      ItemTally tally(votes_.classes());
      for (ItemId item = begin; item < end; ++item) {
        if (const ClassId gold = votes_.gold(item); gold != kNoClass) {
          for (const Vote& vote : votes_.on(item)) sums[vote.worker] += vote.label == gold ? 1 : 0;
          continue;
        }
        tally.count(votes_, item, [&](const Vote& vote) { return skills[vote.worker]; });
        double top = 0;
        for (const ClassId label : tally.named()) top = std::max(top, tally[label]);
        const double floor = top * (1 - 1e-9);
        double winners = 0;
        for (const ClassId label : tally.named()) winners += tally[label] = tally[label] >= floor;
        const double credit = 1 / winners;
        for (const Vote& vote : votes_.on(item)) sums[vote.worker] += credit * tally[vote.label];
      }
    });
    return shares_right(agreeing, vote_counts_);
  }

 private:
  Votes votes_;
  std::vector<std::uint32_t> vote_counts_;
  ItemSweep sweep_;
};

Posterior predict_with_skills(const Votes& votes, const Parameters& parameters,
                              const Options& /*options*/, Context& context) {
  return weighted_vote_shares(votes, parameters.per_worker(kWeightBlock, votes.workers(), 1),
                              context);
}

Fit fit_with_skills(const Votes& votes, std::vector<double> skills, Context& context) {
  Fit fit;
  fit.parameters.set_per_worker(kWeightBlock, 1, std::move(skills));
  fit.posterior = predict_with_skills(votes, fit.parameters, {}, context);
  return fit;
}

}  // namespace

// Worker agreement with aggregate: take the majority vote, give each worker the share of their
// votes that agree with it, and vote again with those shares as weights.
namespace wawa_method {

static Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const std::vector<double> equal_skills(votes.workers(), 1);
  return fit_with_skills(votes, ConsensusAgreement(votes, context).under(equal_skills), context);
}

extern constinit const Estimator estimator{
    .name = "wawa",
    .description = "Voting weighted by each worker's agreement with the majority",
    .citation = "Crowd-Kit: Ustalov, Pavlichenko and Tseitlin 2024",
    .fit = fit,
    .memory = linear_memory,
    .predict = predict_with_skills,
};

}  // namespace wawa_method

// Zero-based skill: take a weighted vote, move each worker's skill toward their agreement with its
// winners by a gradient step on the squared difference, and repeat with a shrinking step.
namespace zero_based_skill_method {

constexpr std::array kOptions = {
    real_option("learning_rate", "1", 1e-6, 1, "The share of the way that a skill moves at first"),
    real_option("decay", "0.5", 1e-6, 1, "What the learning rate is multiplied by"),
    integer_option("decay_every", "20", 1, kLargestCount, "Rounds between those multiplications"),
    max_iter_option("100"),
    tol_option("1e-5", "Stop when every skill is this close to the worker's agreement"),
};

static Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const Options& options = problem.options;
  double rate = options.real("learning_rate");

  ConsensusAgreement agreement(votes, context);
  std::vector<double> skills(votes.workers(), 1.0 / votes.classes());
  if (problem.warm_start != nullptr) {
    std::ranges::copy(problem.warm_start->parameters.per_worker(kWeightBlock, votes.workers(), 1),
                      skills.begin());
  }
  Fit result;
  run_rounds(round_limit(problem.options), context, result, [&](double tol) {
    const std::vector<double> targets = agreement.under(skills);
    double largest_gap = 0;
    for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
      const double gap = targets[worker] - skills[worker];
      largest_gap = std::max(largest_gap, std::abs(gap));
      skills[worker] += rate * gap;
    }
    if ((result.iterations + 1) % options.integer("decay_every") == 0)
      rate *= options.real("decay");
    return largest_gap < tol;
  });
  result.parameters.set_per_worker(kWeightBlock, 1, std::move(skills));
  result.posterior = predict_with_skills(votes, result.parameters, options, context);
  return result;
}

extern constinit const Estimator estimator{
    .name = "zero_based_skill",
    .description = "Voting weighted by agreement with the weighted vote, repeated until it settles",
    .citation = "Crowd-Kit: Ustalov, Pavlichenko and Tseitlin 2024",
    .options = kOptions,
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = linear_memory,
    .predict = predict_with_skills,
};

}  // namespace zero_based_skill_method

// Voting in which a worker's weight is the share of their votes on gold items that are right.
// Departure: a worker who met no gold item gets the accuracy of all votes on gold items.
namespace gold_majority_method {

static Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  std::vector<double> right(votes.workers());
  std::vector<std::uint32_t> judged(votes.workers());
  for (ItemId item = 0; item < votes.items(); ++item) {
    context.poll(1);
    if (votes.gold(item) == kNoClass) continue;
    for (const auto [worker, label] : votes.on(item)) {
      ++judged[worker];
      right[worker] += label == votes.gold(item) ? 1 : 0;
    }
  }
  Fit result = fit_with_skills(votes, shares_right(right, judged), context);
  if (const auto untested = std::ranges::count(judged, 0U); untested > 0) {
    result.notes.push_back(
        concat(counted(untested, "worker"), " met no gold item and got the crowd's accuracy"));
  }
  return result;
}

extern constinit const Estimator estimator{
    .name = "gold_majority",
    .description = "Voting weighted by each worker's accuracy on gold",
    .citation = "Crowd-Kit: Ustalov, Pavlichenko and Tseitlin 2024",
    .capabilities = {.needs_gold = true},
    .fit = fit,
    .memory = linear_memory,
    .predict = predict_with_skills,
};

}  // namespace gold_majority_method

}  // namespace crowd
