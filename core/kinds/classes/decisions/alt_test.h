#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"

// Can a candidate, such as an LLM, replace one of the reference workers?
//
// Each person in turn is left out. On every item that they, the candidate and another person
// labelled, the one closer to the remaining people wins. The candidate beats the person if a
// one-sided t-test shows that the person's lead in wins is under epsilon, after Benjamini and
// Yekutieli's correction over the people. It passes if it beats half of them or more.
//
// Calderon, Reichart and Dror, "The Alternative Annotator Test for LLM-as-a-Judge", 2025. With
// per=, a person counts once in each part, the correction covers all parts, and it must pass in
// each. Several votes of a worker on an item are averaged.
namespace crowd {

constexpr std::size_t kFewestSharedItems = 30;

struct AltTestRequest {
  double epsilon = 0;
  double level = 0.95;
  // Each class's number, to measure by squared distance. If empty, only equal labels are close.
  std::span<const double> numbers;
};

struct AltTestOutcome {
  std::size_t beaten = 0;
  std::size_t parts = 0;  // Those with a person to test against.
  std::size_t parts_passed = 0;

  bool passes() const { return parts_passed == parts; }
};

struct AltTestResult {
  WorkerId worker = 0;
  std::size_t people = 0;   // Those who share enough items with the candidate.
  std::size_t skipped = 0;  // Those who share some, but too few.
  AltTestOutcome outcome;
  AltTestOutcome without_allowance;  // With an epsilon of 0.
  std::optional<double> advantage;   // How often the candidate is as close, averaged over people.
};

// One for each worker outside the reference, which the votes must have.
std::vector<AltTestResult> alt_test(const Dataset& data, const AltTestRequest& request,
                                    Runtime& runtime);

}  // namespace crowd
