// Iterative weighted majority voting (IWMV). Each round gives a worker the weight
// classes * (share of their votes that match the labels) - 1, which is 0 for a random guesser and
// may be negative, and then labels every item by the weighted vote.
//
// Li and Yu, Error Rate Bounds and Iterative Weighted Majority Voting for Crowdsourcing, 2014.
//
// Departure: a label stays unless another class beats it, so that ties cannot make rounds cycle.

#include <array>

#include "core/kinds/classes/methods/margin/labelling.h"
#include "core/kinds/classes/methods/margin/settings.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd::weighted_majority_method {
namespace {

constexpr std::array kOptions = {max_iter_option("100"), relabel_tol_option("1e-4")};

std::vector<double> weights_from(const Votes& votes, std::span<const ClassId> labels,
                                 std::span<const std::uint32_t> votes_by_worker, Runtime& runtime) {
  std::vector<double> weights(votes.workers());
  for (ItemId item = 0; item < votes.items(); ++item) {
    for (const auto [worker, label] : votes.on(item)) {
      weights[worker] += static_cast<double>(label == labels[item]);
    }
    runtime.poll(votes.on(item).size());
  }
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (votes_by_worker[worker] == 0) continue;
    weights[worker] = (votes.classes() * weights[worker] / votes_by_worker[worker]) - 1;
  }
  return weights;
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const std::vector<std::uint32_t> votes_by_worker = votes.count_by_worker();
  std::vector<ClassId> labels = starting_labels(problem, context);
  std::vector<double> weights;
  Fit result;
  run_rounds(round_limit(problem.options), context, result, [&](double tol) {
    weights = weights_from(votes, labels, votes_by_worker, context);
    return static_cast<double>(relabel_by_weight(votes, weights, labels, context)) <
           tol * votes.items();
  });
  result.posterior = weighted_vote_softmax(votes, weights, context);
  result.parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
  return result;
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "weighted_majority",
    .description = "Voting, weighted by each worker's agreement with the result (IWMV)",
    .citation = "Li and Yu 2014",
    .options = kOptions,
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = linear_memory,
};

}  // namespace crowd::weighted_majority_method
