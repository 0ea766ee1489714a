#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/engine/runtime.h"

namespace crowd {

// Three observers of a hidden class, who are independent given that class.
struct ThreeViews {
  std::vector<double> prior;
  std::array<std::vector<double>, 3> confusion;  // At [true * classes + given].
  // Their pseudo-inverses, at [given * classes + true]. The row of what an observer said is an
  // unbiased estimate of the one-hot truth.
  std::array<std::vector<double>, 3> inverse;
};

// Recovers the observers from the joint distribution of what they say, at
// [(first * classes + second) * classes + third], assuming that each beats chance. Gives nothing if
// that distribution does not tell the classes apart. Costs classes^4.
std::optional<ThreeViews> separate_views(std::span<const double> joint, std::size_t classes,
                                         Random& random, Runtime& runtime);

}  // namespace crowd
