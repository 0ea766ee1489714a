#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace crowd {

// Scales `values` to sum to 1, or makes them uniform if they are all 0. Returns their sum.
inline double normalise(std::span<double> values) {
  double total = 0;
  for (const double value : values) total += value;
  for (double& value : values) {
    value = total > 0 ? value / total : 1 / static_cast<double>(values.size());
  }
  return total;
}

// Turns scores into probabilities in place. Returns the log of the sum of their exponentials.
inline double softmax(std::span<double> scores) {
  const double top = *std::ranges::max_element(scores);
  for (double& score : scores) score = std::exp(score - top);
  return top + std::log(normalise(scores));
}

}  // namespace crowd
