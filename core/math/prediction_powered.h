#pragma once

#include <cstddef>
#include <span>

// A mean over N items, from a prediction f for each and the truth y for n of them, drawn at random:
//
//   mean(y) + mean(slope_i * (mean of all f - f_i))
//
// It holds however poor the predictions are; good ones make it more precise.
//
// Angelopoulos, Duchi and Zrnic, "PPI++: Efficient Prediction-Powered Inference", 2023. Departures,
// for small samples: each item's slope is fitted on the other items and drawn towards 1, the
// variance allows for two errors that the sample may have missed, and intervals use Student's t.
namespace crowd {

struct CheckedValue {
  double truth;
  double predicted;
};

struct MeanEstimate {
  double mean = 0;
  double residual_squares = 0;  // Of the checked items, about their predictions.
  double error_size = 1;        // Of an error that the sample may have missed.
  std::size_t checked = 0;
  std::size_t items = 0;

  // Of the estimate, as one of these items' mean.
  double variance() const { return variance_with(checked); }
  // What variance() would be with so many checked items, if they are like those so far.
  double variance_with(std::size_t count) const;
  double degrees() const { return static_cast<double>(checked) - 2; }
  // The fewest checked items, from `least` up, that bring variance() down to `target`; at most all.
  std::size_t checks_for(double target, std::size_t least) const;
};

// `sample` needs three values or more. `mean_predicted` is over all the items.
MeanEstimate estimate_mean(std::span<const CheckedValue> sample, double mean_predicted,
                           std::size_t items, double error_size);

struct Slack {
  double down = 0;
  double up = 0;
};

struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;

  Interval widened(Slack slack) const { return {value, low - slack.down, high + slack.up}; }
  Interval clamped(double least, double most) const;
  bool holds(double point) const { return low <= point && point <= high; }
};

Interval student_interval(double value, double variance, double degrees, double level);

}  // namespace crowd
