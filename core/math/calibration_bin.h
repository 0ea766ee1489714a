#pragma once

#include <cstddef>

namespace crowd {

// Results of similar confidence, and how often they are right.
struct CalibrationBin {
  double confidence = 0;  // The mean.
  double accuracy = 0;
  std::size_t gold_items = 0;
};

}  // namespace crowd
