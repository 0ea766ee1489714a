#pragma once

#include <optional>
#include <vector>

#include "core/kinds/comparisons/bradley_terry.h"

namespace crowd::comparisons {

// An interval takes time and memory that grow with the cube and the square of its pool.
constexpr std::size_t kLargestPoolWithIntervals = 1000;

struct Interval {
  double low;
  double high;
};

// Of each score's distance from the mean of its pool.
std::vector<std::optional<Interval>> score_intervals(const Comparisons& data, const ScoreFit& fit,
                                                     double level, Runtime& runtime);

// Each contender's share of its verdicts, a tie counting half.
std::vector<double> win_rates(const Comparisons& data);
std::vector<std::optional<Interval>> win_rate_intervals(const Comparisons& data, double level,
                                                        Runtime& runtime);

}  // namespace crowd::comparisons
