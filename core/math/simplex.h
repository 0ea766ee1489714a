#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/math/probability.h"

namespace crowd {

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

}  // namespace crowd
