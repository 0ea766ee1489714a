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

// Replaces `values` by the nearest probability vector: all are lowered by one amount, and cut off
// at 0. The amount is found without sorting, as in Michelot 1986.
inline void project_onto_simplex(std::span<double> values) {
  double shift = -HUGE_VAL;
  for (std::size_t kept = values.size() + 1;;) {
    double total = 0;
    std::size_t above = 0;
    for (const double value : values) {
      total += value > shift ? value : 0;
      above += value > shift ? 1 : 0;
    }
    if (above == 0 || above >= kept) break;
    kept = above;
    shift = (total - 1) / static_cast<double>(above);
  }
  for (double& value : values) value = std::max(value - shift, 0.0);
  normalise(values);  // Large values lose digits.
}

// The Kullback-Leibler divergence of a coin that comes up at `rate` from one at `expected`.
inline double binomial_divergence(double rate, double expected) {
  const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / q) : 0; };
  return term(rate, expected) + term(1 - rate, 1 - expected);
}

// Rises from 0 at `none` to 1 at `full`, in either direction.
inline double ramp(double value, double none, double full) {
  return std::clamp((value - none) / (full - none), 0.0, 1.0);
}

}  // namespace crowd
