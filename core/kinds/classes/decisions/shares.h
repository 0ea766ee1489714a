#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/kinds/classes/decisions/random_gold.h"
#include "core/math/prediction_powered.h"

// The share of a part's items that truly have each class.
namespace crowd {

// For each item and class of one part: the fit's probability, and for gold items the truth.
class PartValues {
 public:
  // Both must outlive it.
  PartValues(const Group& group, const CheckedPart& part, Runtime& runtime);

  const CheckedPart& part() const { return part_; }
  // The mean probability over the part's items.
  double judged_share(ClassId label) const { return judged_shares_[label]; }
  // An item that no worker judged gets the part's mean.
  double predicted(ItemId item, ClassId label) const;
  // 1 or 0; reference workers who tie split the item.
  double truth(ItemId item, ClassId label) const;
  MeanEstimate estimate(ClassId label, Runtime& runtime) const;

 private:
  const Group& group_;
  const CheckedPart& part_;
  std::vector<double> judged_shares_;
};

// How far a share of so many items may lie from that of future ones, as a variance.
double share_variance(double share, std::size_t items);

struct ShareRow {
  std::size_t part;
  ClassId label;
  std::optional<Interval> share;  // None without enough random gold.
  std::optional<double> judged_share;
  std::size_t gold_needed;
  std::string notes;
};

// A row for each part and class, under the options level, population and within.
std::vector<ShareRow> estimate_shares(const Group& group, std::span<const CheckedPart> parts,
                                      const Options& options, Runtime& runtime);

// With its notes.
constexpr double kBytesPerDecisionRow = 600;

}  // namespace crowd
