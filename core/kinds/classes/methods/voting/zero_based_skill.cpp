// Zero-based skill: take a weighted vote, move each worker's skill toward their agreement with its
// winners by a gradient step on the squared difference, and repeat with a shrinking step.
//
// As described by Crowd-Kit (Ustalov, Pavlichenko and Tseitlin, Learning from Crowds with
// Crowd-Kit, JOSS 2024).
//
// Departure: a vote for one of t tied classes counts as 1/t of an agreement.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kinds/classes/methods/voting/skill_voting.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/rounds.h"

namespace crowd::zero_based_skill_method {
namespace {

constexpr std::array kOptions = {
    real_option("learning_rate", "1", 1e-6, 1, "The share of the way that a skill moves at first"),
    real_option("decay", "0.5", 1e-6, 1, "What the learning rate is multiplied by"),
    integer_option("decay_every", "20", 1, kLargestCount, "Rounds between those multiplications"),
    max_iter_option("100"),
    tol_option("1e-5", "Stop when every skill is this close to the worker's agreement"),
};

Fit fit(const Problem& problem, Context& context) {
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
  run_rounds(problem, context, result, [&](double tol) {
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

}  // namespace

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

}  // namespace crowd::zero_based_skill_method
