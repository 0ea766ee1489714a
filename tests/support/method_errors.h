#pragma once

#include <optional>

#include "tests/support/ordinary_crowds.h"

namespace crowd::test {

// A method's error in percent under its defaults, or nothing if the set has too many classes for
// it. A method that needs gold gets every fifth answer, and is scored on the others.
inline std::optional<double> method_error(const Estimator& estimator, const LabelSet& set) {
  const Capabilities& needs = estimator.capabilities;
  if (needs.needs_two_classes && set.votes.classes() > 2) return std::nullopt;
  if (!needs.needs_gold) {
    return error_percent(fit_with(estimator.name, set.votes).posterior, set.truth);
  }
  std::vector<ClassId> gold(set.truth.size(), kNoClass);
  for (std::size_t item = 0; item < gold.size(); item += 5) gold[item] = set.truth[item];
  return error_percent(fit_with(estimator.name, set.votes.with_gold(gold)).posterior,
                       without(set.truth, gold));
}

}  // namespace crowd::test
