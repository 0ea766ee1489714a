#pragma once

#include <span>
#include <vector>

#include "core/kinds/comparisons/tallies.h"

// The judges' half of the model in bradley_terry.cpp.
namespace crowd::comparisons {

struct Judge {
  double odds(double gap) const { return (sharpness * gap) + left_bias; }

  double sharpness = 1;
  double left_bias = 0;
  double sharpness_variance = 0;
};

// Normal, with a mean sharpness of 1. A variance of 0 fixes that term.
struct JudgePrior {
  double sharpness_variance = 0;
  double bias = 0;
  double bias_variance = 0;
  double apparent_sharpness = 0;  // A variance that no number of verdicts averages away.
};

constexpr double kSharpnessVariance = 0.4;
constexpr double kUsualBiasVariance = 0.1;  // The verdicts revise it.
constexpr double kCommonBiasVariance = 1;   // Of JudgePrior::bias itself.

// What a pair's verdicts are judged against.
struct Gap {
  double mean;  // The left score less the right.
  double variance;
};

// What the judges' verdicts are read with.
struct Evidence {
  std::vector<Gap> gaps;
  double dispersion;
  bool follows_gold;  // Whether a known verdict overrules the gap.
};

struct JudgeStep {
  double length;
  double bias_doubt;  // The share of the prior's variance that the judge's verdicts leave.
};

// Moves the judge by one step of Newton's method, of at most 1.
JudgeStep step_judge(Judge& judge, std::span<const Tally> tallies, const Evidence& evidence,
                     const JudgePrior& prior, Runtime& runtime);

// Steps all judges, of which the last is the gold, and learns the prior of their biases.
void step_judges(std::vector<Judge>& judges, JudgePrior& prior, bool learns_common_bias,
                 const Tallies& tallies, const Evidence& evidence, Runtime& runtime);

// Whether the judges with a negative sharpness nearly cancel the others.
bool are_two_camps(std::span<const Judge> judges, const Tallies& tallies);

}  // namespace crowd::comparisons
