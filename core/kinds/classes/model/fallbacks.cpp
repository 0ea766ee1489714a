#include "core/kinds/classes/model/fallbacks.h"

#include <algorithm>
#include <cmath>

#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd {

double fallback_memory(const Shape& shape) {
  return (2 * shape.posterior_bytes()) + (4 * shape.confusion_bytes());
}

double linear_memory(const Shape& shape) {
  return (8 * shape.items * std::min(shape.classes, 16.0)) + (16 * shape.votes) +
         (32 * shape.workers);
}

Posterior fallback_predict(const Votes& votes, const Parameters& parameters,
                           const Options& /*options*/, Context& context) {
  if (parameters.has(kConfusionBlock)) {
    return bayes_posterior(votes, ConfusionModel::read(parameters, votes), context);
  }
  if (parameters.has(kWeightBlock)) {
    return weighted_vote_softmax(votes, parameters.per_worker(kWeightBlock, votes.workers(), 1),
                                 context);
  }
  return vote_shares(votes, Posterior::compact(votes), context);
}

void fallback_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                       std::span<double> out) {
  const Parameters& parameters = fit.parameters;
  const std::size_t classes = votes.classes();
  if (parameters.has(kConfusionBlock)) {
    const auto matrices =
        parameters.per_worker(kConfusionBlock, votes.workers(), classes * classes);
    std::ranges::transform(votes.on(contest.item), out.begin(), [&](const Vote& vote) {
      const auto chance_under = [&](ClassId truth) {
        return std::max(matrices[(((vote.worker * classes) + truth) * classes) + vote.label],
                        kLeastProbability);
      };
      return std::log(chance_under(contest.chosen) / chance_under(contest.rival));
    });
    return;
  }
  const auto weights = parameters.has(kWeightBlock)
                           ? parameters.per_worker(kWeightBlock, votes.workers(), 1)
                           : std::span<const double>();
  weigh_votes(votes, contest, out,
              [&](const Vote& vote) { return weights.empty() ? 1 : weights[vote.worker]; });
}

}  // namespace crowd
