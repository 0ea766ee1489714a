#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"
#include "core/math/rating_agreement.h"

namespace crowd {

struct ClassCount {
  ClassId label;
  double count;
};

// Krippendorff's squared distances between classes, up to a factor.
class Distances {
 public:
  // `totals` are the votes of each class, which space the ordinal scale; `numbers` space the
  // interval and ratio scales.
  Distances(Scale scale, std::span<const double> totals, std::span<const double> numbers);

  // The sum over all ordered pairs of these votes, in time linear in the classes.
  double total(std::span<const ClassCount> votes, Runtime& runtime) const;

 private:
  double ratio_total(std::span<const ClassCount> votes, Runtime& runtime) const;

  Scale scale_;
  std::vector<double> positions_;
};

}  // namespace crowd
