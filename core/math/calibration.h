#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "core/math/calibration_bin.h"

namespace crowd {

// From pairs of a confidence and how right the result was: bins of equal counts, by rising
// confidence. Equal confidences share a bin, so there may be fewer than `bins`.
inline std::vector<CalibrationBin> bins_by_rank(std::vector<std::pair<double, double>> ranked,
                                                std::size_t bins = 10) {
  std::ranges::sort(ranked);
  std::vector<CalibrationBin> result;
  std::size_t at = 0;
  for (std::size_t number = 1; number <= bins; ++number) {
    const std::size_t end = number * ranked.size() / bins;
    if (at >= end) continue;
    CalibrationBin& bin = result.emplace_back();
    const double last = ranked[end - 1].first + 1e-12;
    for (; at < ranked.size() && ranked[at].first <= last; ++at) {
      bin.confidence += ranked[at].first;
      bin.accuracy += ranked[at].second;
      ++bin.gold_items;
    }
    bin.confidence /= static_cast<double>(bin.gold_items);
    bin.accuracy /= static_cast<double>(bin.gold_items);
  }
  return result;
}

// The expected calibration error: the mean gap between confidence and accuracy.
inline double calibration_error(std::span<const CalibrationBin> bins) {
  double gaps = 0;
  double items = 0;
  for (const CalibrationBin& bin : bins) {
    gaps += static_cast<double>(bin.gold_items) * std::abs(bin.confidence - bin.accuracy);
    items += static_cast<double>(bin.gold_items);
  }
  return gaps / std::max(items, 1.0);
}

}  // namespace crowd
