// For each item and class of a part: the fit's probability, and for gold items the truth.

#include <algorithm>

#include "core/kinds/classes/decisions/unpinned_fit.h"
#include "core/kinds/classes/input/reference.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

bool has_lone_votes(const Votes& votes, std::span<const ItemId> items, Runtime& runtime) {
  return std::ranges::all_of(items, [&](ItemId item) {
    runtime.poll(1);
    return std::ranges::count_if(votes.on(item), [&](const Vote& vote) {
             return !is_reference(votes, vote.worker);
           }) == 1;
  });
}

// Calls visit(label, share) for the item's best classes, which divide it evenly.
template <class Visit>
void for_each_best(const Posterior& posterior, ItemId item, const Visit& visit) {
  const auto row = posterior.row(item);
  const auto is_best = [floor = std::ranges::max(row) - kTieTolerance](double chance) {
    return chance >= floor;
  };
  const double share = 1 / static_cast<double>(std::ranges::count_if(row, is_best));
  for (std::size_t slot = 0; slot < row.size(); ++slot) {
    if (is_best(row[slot])) visit(posterior.class_at(item, slot), share);
  }
}

double label_share(const Posterior& posterior, ItemId item, ClassId label) {
  double found = 0;
  for_each_best(posterior, item, [&](ClassId best, double share) {
    if (best == label) found = share;
  });
  return found;
}

std::vector<double> label_shares(const Posterior& posterior, std::span<const ItemId> items,
                                 Runtime& runtime) {
  std::vector<double> shares(posterior.classes());
  for (const ItemId item : items) {
    runtime.poll(posterior.row(item).size());
    for_each_best(posterior, item, [&](ClassId label, double share) { shares[label] += share; });
  }
  normalise(shares);
  return shares;
}

class ClassValues final : public PartValues {
 public:
  ClassValues(const UnpinnedFit& fit, const CheckedPart& of_part, Runtime& runtime)
      : PartValues(of_part),
        data_(fit.data),
        posterior_(fit.posterior),
        predicts_by_vote_(has_lone_votes(data_.votes, of_part.judged, runtime)),
        judged_shares_(label_shares(posterior_, of_part.judged, runtime)),
        means_(predicts_by_vote_ ? judged_shares_
                                 : mean_probabilities(posterior_, of_part.judged, runtime)) {}

  // Of the judged items, those that get this label. A tie is split.
  double judged_mean(Quantity label) const override { return judged_shares_[label]; }
  double mean_predicted(Quantity label) const override { return means_[label]; }
  double item_variance(double mean) const override { return mean * (1 - mean); }

  double predicted(ItemId item, Quantity label) const override {
    const bool is_judged = part().judged.size() == part().items.size() ||
                           std::ranges::binary_search(part().judged, item);
    if (!is_judged) return means_[label];
    return predicts_by_vote_ ? label_share(posterior_, item, label)
                             : posterior_.probability(item, label);
  }

  // 1 or 0; reference workers who tie split the item.
  double truth(ItemId item, Quantity label) const override {
    if (const ClassId gold = data_.gold_of(item); gold != kNoClass) return gold == label ? 1 : 0;
    const std::vector<ClassId> tied = leading_classes(data_.votes, item);
    return static_cast<double>(std::ranges::count(tied, label)) / static_cast<double>(tied.size());
  }

 private:
  const Dataset& data_;
  const Posterior& posterior_;
  // If every item has one vote, its probabilities are only a guess, and the vote says more.
  bool predicts_by_vote_;
  std::vector<double> judged_shares_;
  std::vector<double> means_;
};

}  // namespace

std::unique_ptr<const PartValues> UnpinnedFit::values(const CheckedPart& part,
                                                      Runtime& runtime) const {
  return std::make_unique<ClassValues>(*this, part, runtime);
}

}  // namespace crowd
