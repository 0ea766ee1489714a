#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/kinds/common/decisions/predictions.h"

// One part's mean less another's.
namespace crowd {

constexpr std::size_t kMostComparedParts = 1000;

struct Difference {
  const CheckedPart& first;
  const CheckedPart& second;
  Quantity label;
  std::optional<Interval> interval;  // None unless both parts have enough random gold.
  std::string notes;
};

// Visits every pair of parts and every quantity, under the options level, population and pair.
void compare_parts(const Predictions& fit, std::span<const CheckedPart> parts,
                   const Options& options, Runtime& runtime,
                   const std::function<void(const Difference&)>& visit);

}  // namespace crowd
