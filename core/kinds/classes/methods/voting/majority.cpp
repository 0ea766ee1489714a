// Majority vote: a class's probability is its share of the item's votes.
// The baseline "MV" of Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015.

#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd::majority_method {
namespace {

Fit fit(const Problem& problem, Context& context) {
  Fit result;
  result.posterior = vote_shares(problem.votes, Posterior::compact(problem.votes), context);
  return result;
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "majority",
    .description = "Plain voting; the confidence is the vote share",
    .citation = "The baseline of Tian and Zhu 2015",
    .fit = fit,
    .memory = linear_memory,
};

}  // namespace crowd::majority_method
