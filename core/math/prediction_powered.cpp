#include "core/math/prediction_powered.h"

#include <algorithm>
#include <cmath>

#include "core/math/distributions.h"

namespace crowd {
namespace {

// With fewer, intervals cover too seldom where the judges' rare errors all fall one way.
constexpr double kUnseenErrors = 2;
constexpr double kSteepestSlope = 2;

}  // namespace

double MeanEstimate::variance_with(std::size_t count) const {
  if (count >= items) return 0;
  const auto size = static_cast<double>(count);
  const double squares = residual_squares * (size - 1) / (static_cast<double>(checked) - 1);
  return (1 - (size / static_cast<double>(items))) *
         (squares + (kUnseenErrors * error_size * error_size)) / (size * (size - 1));
}

std::size_t MeanEstimate::checks_for(double target, std::size_t least) const {
  std::size_t enough = items;
  while (least < enough) {
    const std::size_t middle = least + ((enough - least) / 2);
    if (variance_with(middle) <= target) {
      enough = middle;
    } else {
      least = middle + 1;
    }
  }
  return enough;
}

MeanEstimate estimate_mean(std::span<const CheckedValue> sample, double mean_predicted,
                           std::size_t items, double error_size) {
  const auto size = static_cast<double>(sample.size());
  CheckedValue centre{0, 0};
  for (const auto [truth, predicted] : sample) {
    centre.truth += truth;
    centre.predicted += predicted;
  }
  centre = {centre.truth / size, centre.predicted / size};
  double products = 0;
  double squares = 0;
  for (const auto [truth, predicted] : sample) {
    products += (truth - centre.truth) * (predicted - centre.predicted);
    squares += (predicted - centre.predicted) * (predicted - centre.predicted);
  }

  MeanEstimate estimate{
      .mean = centre.truth, .error_size = error_size, .checked = sample.size(), .items = items};
  const double pull = error_size * error_size;
  const double own_weight = size / (size - 1);
  for (const auto [truth, predicted] : sample) {
    const double dy = truth - centre.truth;
    const double df = predicted - centre.predicted;
    const double slope = std::clamp(
        (products - (dy * df * own_weight) + pull) / (squares - (df * df * own_weight) + pull), 0.0,
        kSteepestSlope);
    // With every item checked, the mean is known.
    if (sample.size() < items) estimate.mean += slope * (mean_predicted - predicted) / size;
    estimate.residual_squares += (dy - (slope * df)) * (dy - (slope * df));
  }
  return estimate;
}

Interval Interval::clamped(double least, double most) const {
  return {std::clamp(value, least, most), std::clamp(low, least, most),
          std::clamp(high, least, most)};
}

Interval student_interval(double value, double variance, double degrees, double level) {
  const double reach = student_reach(level, degrees) * std::sqrt(variance);
  return {value, value - reach, value + reach};
}

}  // namespace crowd
