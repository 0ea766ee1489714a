#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/kinds/classes/decisions/random_gold.h"
#include "core/math/prediction_powered.h"

// The share of a part's items that truly have each class.
namespace crowd {

// For each item and class of one part: the fit's probability, and for gold items the truth.
class PartValues {
 public:
  // The data, the posterior and the part must outlive it.
  PartValues(const UnpinnedFit& fit, const CheckedPart& part, Runtime& runtime);

  const CheckedPart& part() const { return part_; }
  // Of the judged items, those that get this label. A tie is split.
  double judged_share(ClassId label) const { return judged_shares_[label]; }
  double mean_predicted(ClassId label) const { return means_[label]; }
  // An item that no worker judged gets the part's mean.
  double predicted(ItemId item, ClassId label) const;
  // 1 or 0; reference workers who tie split the item.
  double truth(ItemId item, ClassId label) const;
  // From the gold; and from the skipped items too, if their truth is assumed.
  MeanEstimate estimate(ClassId label, Runtime& runtime,
                        std::optional<double> skipped_truth = {}) const;
  // How far the ends of an interval move if no skipped item has the class, and if all have it.
  Slack skipped_slack(ClassId label, double level, Runtime& runtime) const;

 private:
  UnpinnedFit fit_;
  const CheckedPart& part_;
  // If every item has one vote, its probabilities are only a guess, and the vote says more.
  bool predicts_by_vote_;
  std::vector<double> judged_shares_;
  std::vector<double> means_;
};

// How far a share of so many items may lie from that of future ones, as a variance.
double share_variance(double share, std::size_t items);

struct ShareRow {
  std::size_t part;
  ClassId label;
  MeanEstimate estimate;       // Without enough random gold, only what gold alone might give.
  double future_variance = 0;  // What population=future adds.
  std::optional<Interval> share = {};  // None without enough random gold.
  std::optional<double> judged_share = {};
};

// A row for each part and class, under the options level and population.
std::vector<ShareRow> estimate_shares(const UnpinnedFit& fit, std::span<const CheckedPart> parts,
                                      const Options& options, Runtime& runtime);

// With its notes.
constexpr double kBytesPerDecisionRow = 600;

}  // namespace crowd
