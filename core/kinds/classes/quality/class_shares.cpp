#include "core/kinds/classes/quality/class_shares.h"

namespace crowd {

std::vector<ClassShare> class_shares(const Dataset& data, const Fit& fit, Runtime& runtime) {
  const Votes& votes = data.votes;
  const Posterior& posterior = fit.posterior;
  std::vector<ClassShare> shares(votes.classes());
  std::vector<ItemId> voted;
  for (ItemId item = 0; item < data.items.size(); ++item) {
    runtime.poll(1);
    if (item >= votes.items()) {
      if (data.pin_of(item) != kNoClass) ++shares[data.pin_of(item)].items;
      continue;
    }
    ++shares[posterior.verdict(item).label].items;
    for (const Vote& vote : votes.on(item)) ++shares[vote.label].votes;
    voted.push_back(item);
  }
  const std::vector<double> means = mean_probabilities(posterior, voted, runtime);
  const bool has_own = fit.parameters.has(kClassPriorBlock);
  for (ClassId label = 0; label < votes.classes() && votes.items() > 0; ++label) {
    shares[label].prior =
        has_own ? fit.parameters.shared(kClassPriorBlock, votes.classes())[label] : means[label];
  }
  return shares;
}

}  // namespace crowd
