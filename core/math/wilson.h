#pragma once

#include <algorithm>
#include <cmath>

namespace crowd {

// An end of Wilson's score interval for a share: `side` is -1 or 1. `errors` is its normal reach,
// by default that of 95%.
inline double wilson_bound(double share, double trials, double side,
                           double errors = 1.959963984540054) {
  const double pull = errors * errors / trials;
  const double reach = std::sqrt(pull * ((share * (1 - share)) + (pull / 4)));
  const double bound = (share + (pull / 2) + (side * reach)) / (1 + pull);
  return side < 0 ? std::clamp(bound, 0.0, share) : std::clamp(bound, share, 1.0);
}

}  // namespace crowd
