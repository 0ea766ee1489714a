#pragma once

#include <vector>

#include "core/kinds/comparisons/bradley_terry.h"

namespace crowd::comparisons {

// How much the judges differ on single contenders, beyond their sharpness.
struct Tastes {
  double apparent_sharpness = 0;  // The variance that this adds to a judge's sharpness,
  std::vector<double> of_scores;  // and to each score, as another panel would differ.
};

Tastes estimate_tastes(const Comparisons& data, const ScoreFit& fit, Runtime& runtime);

}  // namespace crowd::comparisons
