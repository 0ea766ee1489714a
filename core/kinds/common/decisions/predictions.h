#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/kinds/common/decisions/parts.h"
#include "core/math/prediction_powered.h"

// What a kind of answer provides for estimates of means: a prediction for each item, from a fit
// that never saw the gold, and the truth for some. A share is the mean of 1 or 0 for having a
// class.
namespace crowd {

// One of the means to estimate: a class, or 0 for the rating.
using Quantity = std::uint32_t;

constexpr std::size_t kFewestGold = 20;

struct CheckedPart : Part {
  // The items that workers outside the reference voted on. Only for them is the fit a prediction.
  std::vector<ItemId> judged;
  std::vector<ItemId> gold;        // Those that count, in order.
  std::vector<ItemId> skipped;     // Drawn by crowd_sample, but not answered.
  std::string refusal;             // Why no gold counts although there is some, with the cure.
  std::vector<std::string> notes;  // What to know about the gold that counts.

  bool has_enough_gold() const { return gold.size() >= kFewestGold; }
};

// The values of one part's items. The part must outlive it.
class PartValues {
 public:
  explicit PartValues(const CheckedPart& part) : part_(part) {}
  virtual ~PartValues() = default;

  const CheckedPart& part() const { return part_; }
  // What the workers say, over the judged items.
  virtual double judged_mean(Quantity quantity) const = 0;
  virtual double mean_predicted(Quantity quantity) const = 0;
  // An item that no worker judged gets the part's mean.
  virtual double predicted(ItemId item, Quantity quantity) const = 0;
  virtual double truth(ItemId item, Quantity quantity) const = 0;
  // Of the true values among the items, if this is their mean.
  virtual double item_variance(double mean) const = 0;

  // From the gold; and from the skipped items too, if their truth is assumed.
  MeanEstimate estimate(Quantity quantity, Runtime& runtime,
                        std::optional<double> skipped_truth = {}) const;
  // How far the ends of an interval move if the skipped items all have the least value, or the
  // most.
  Slack skipped_slack(Quantity quantity, double level, Runtime& runtime) const;

  double least = 0;  // The range of the values.
  double most = 1;
  double error_size = 1;  // Of an error that a small sample may have missed.

 private:
  const CheckedPart& part_;
};

class Predictions {
 public:
  virtual ~Predictions() = default;

  virtual SamplingFrame frame() const = 0;
  virtual Quantity quantities() const = 0;
  // For the column label.
  virtual Value label(Quantity quantity) const = 0;
  virtual std::unique_ptr<const PartValues> values(const CheckedPart& part,
                                                   Runtime& runtime) const = 0;

  virtual bool is_judged(ItemId item) const = 0;
  // Whether the gold needs no test of its randomness.
  virtual bool is_known_random() const = 0;
  // With the cure; empty if the fit has not seen the gold.
  virtual std::string how_gold_was_seen(std::span<const CheckedPart> parts, const Options& options,
                                        Runtime& runtime) const = 0;
  // Whether the part's gold items clearly differ from its other judged items.
  virtual bool looks_picked(const CheckedPart& part, Runtime& runtime) const = 0;
};

}  // namespace crowd
