// Voting in which a worker's weight is the share of their votes on gold items that are right.
//
// As described by Crowd-Kit (Ustalov, Pavlichenko and Tseitlin, Learning from Crowds with
// Crowd-Kit, JOSS 2024).
//
// Departure: a worker who met no gold item gets the accuracy of all votes on gold items.

#include "core/base/text.h"
#include "core/kinds/classes/methods/voting/skill_voting.h"
#include "core/kinds/classes/model/fallbacks.h"

namespace crowd::gold_majority_method {
namespace {

Fit fit(const Problem& problem, Context& context) {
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

}  // namespace

extern constinit const Estimator estimator{
    .name = "gold_majority",
    .description = "Voting weighted by each worker's accuracy on gold",
    .citation = "Crowd-Kit: Ustalov, Pavlichenko and Tseitlin 2024",
    .capabilities = {.needs_gold = true},
    .fit = fit,
    .memory = linear_memory,
    .predict = predict_with_skills,
};

}  // namespace crowd::gold_majority_method
