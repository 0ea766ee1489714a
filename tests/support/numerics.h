#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/kinds/classes/model/votes.h"
#include "core/math/lbfgs.h"
#include "tests/support/crowds.h"

namespace crowd::test {

// Infinite if the sizes differ or a value is NaN.
inline double largest_gap(std::span<const double> left, std::span<const double> right) {
  if (left.size() != right.size()) return HUGE_VAL;
  double gap = 0;
  for (std::size_t at = 0; at < left.size(); ++at) {
    if (std::isnan(left[at] - right[at])) return HUGE_VAL;
    gap = std::max(gap, std::abs(left[at] - right[at]));
  }
  return gap;
}

// How far the function's gradient is from central differences.
inline double gradient_error(const Differentiable& function, std::vector<double> x) {
  constexpr double kStep = 1e-5;
  std::vector<double> gradient(x.size(), NAN);
  std::vector<double> differences(x.size());
  for (std::size_t at = 0; at < x.size(); ++at) {
    const double middle = x[at];
    for (const double side : {-kStep, kStep}) {
      x[at] = middle + side;
      differences[at] += function(x, gradient) / (2 * side);
    }
    x[at] = middle;
  }
  std::ranges::fill(gradient, NAN);
  function(x, gradient);
  return largest_gap(gradient, differences);
}

inline std::vector<double> normal_draws(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> draws(count);
  for (double& draw : draws) draw = random.normal();
  return draws;
}

// Six items with 1 to 6 random votes, so with repeats. The last of five workers is idle, and the
// third item is pinned.
inline Votes ragged_votes(std::uint32_t classes) {
  Random random(classes);
  std::vector<std::vector<Vote>> lists(6);
  for (std::size_t item = 0; item < lists.size(); ++item) {
    lists[item].resize(item + 1);
    for (Vote& vote : lists[item]) vote = {random.below(4), random.below(classes)};
  }
  std::vector<ClassId> gold(lists.size(), kNoClass);
  gold[2] = 1;
  return votes_from_lists(lists, 5, classes).with_gold(gold);
}

}  // namespace crowd::test
