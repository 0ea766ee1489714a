#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

enum class Scale : std::uint8_t { nominal, ordinal, interval, ratio };
constexpr std::array<std::string_view, 4> kScaleNames = {"nominal", "ordinal", "interval", "ratio"};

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
