// Worker agreement with aggregate: take the majority vote, give each worker the share of their
// votes that agree with it, and vote again with those shares as weights.
//
// As described by Crowd-Kit (Ustalov, Pavlichenko and Tseitlin, Learning from Crowds with
// Crowd-Kit, JOSS 2024).
//
// Departure: a vote for one of t tied classes counts as 1/t of an agreement.

#include "core/kinds/classes/methods/voting/skill_voting.h"
#include "core/kinds/classes/model/fallbacks.h"

namespace crowd::wawa_method {
namespace {

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const std::vector<double> equal_skills(votes.workers(), 1);
  return fit_with_skills(votes, ConsensusAgreement(votes, context).under(equal_skills), context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "wawa",
    .description = "Voting weighted by each worker's agreement with the majority",
    .citation = "Crowd-Kit: Ustalov, Pavlichenko and Tseitlin 2024",
    .fit = fit,
    .memory = linear_memory,
    .predict = predict_with_skills,
};

}  // namespace crowd::wawa_method
