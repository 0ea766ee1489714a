#include "core/kinds/classes/methods/voting/skill_voting.h"

#include <algorithm>
#include <numeric>

#include "core/kinds/classes/model/item_tally.h"

namespace crowd {

ConsensusAgreement::ConsensusAgreement(const Votes& votes, Runtime& runtime)
    : votes_(votes),
      vote_counts_(votes.count_by_worker()),
      sweep_(votes, votes.workers(), 1, runtime) {}

std::vector<double> ConsensusAgreement::under(std::span<const double> skills) {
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

Fit fit_with_skills(const Votes& votes, std::vector<double> skills, Context& context) {
  Fit fit;
  fit.parameters.set_per_worker(kWeightBlock, 1, std::move(skills));
  fit.posterior = predict_with_skills(votes, fit.parameters, {}, context);
  return fit;
}

Posterior predict_with_skills(const Votes& votes, const Parameters& parameters,
                              const Options& /*options*/, Context& context) {
  const auto skills = parameters.per_worker(kWeightBlock, votes.workers(), 1);
  Posterior posterior = Posterior::compact(votes);
  for_item_runs(votes, 1, context, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) {
      const auto row = posterior.row(item);
      for (const Vote& vote : votes.on(item)) {
        // The floor decides only where no voter has any skill.
        row[posterior.slot_of(item, vote.label)] += std::max(skills[vote.worker], 1e-100);
      }
      posterior.normalise_row(item);
    }
  });
  return posterior;
}

}  // namespace crowd
