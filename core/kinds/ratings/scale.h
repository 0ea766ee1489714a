#pragma once

#include <algorithm>
#include <cmath>

#include "core/kinds/ratings/ratings.h"

namespace crowd::ratings {

// The units that the model works in: centred, with a spread near 1, and logarithms if the values
// span orders of magnitude.
struct ValueScale {
  double least = 0;  // Of the ratings.
  double most = 0;
  bool is_log = false;
  double log_floor = 0;  // Stands for 0, which has no logarithm.
  double centre = 0;
  double spread = 1;
  double step = 0;       // Between neighbouring values, in the model's units.
  bool is_fine = false;  // It has so many values that equal answers are no coincidence.

  double to_model(double value) const {
    constexpr double kFurthest = 1e30;  // Fourth powers must stay finite.
    const double plain = is_log ? std::log(std::max(value, log_floor)) : value;
    return std::clamp((plain - centre) / spread, -kFurthest, kFurthest);
  }
  double from_model(double place) const {
    const double plain = centre + (place * spread);
    return is_log ? std::exp(plain) : plain;
  }
};

// There must be a rating. `medians` are the items'.
ValueScale value_scale(const Ratings& ratings, std::span<const double> medians, Runtime& runtime);

}  // namespace crowd::ratings
