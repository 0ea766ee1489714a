#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/kinds/comparisons/intervals.h"

namespace crowd::comparisons {

// Scores that differ by less are equal: the rest is rounding.
constexpr double kEqualScores = 1e-7;

// A row of crowd_ranking. Ranks count from 1 within a pool, and equal scores share one.
struct Standing {
  ContenderId contender;
  double score;
  std::optional<Interval> interval;
  std::uint32_t rank = 0;
  // With an interval: below all whose intervals lie wholly above it, and above all wholly below.
  std::uint32_t rank_best = 0;
  std::uint32_t rank_worst = 0;
};

// By pool and rank. `scores` and `intervals` are by contender.
std::vector<Standing> rank_contenders(const Pools& pools, std::span<const double> scores,
                                      std::span<const std::optional<Interval>> intervals,
                                      Runtime& runtime);

}  // namespace crowd::comparisons
