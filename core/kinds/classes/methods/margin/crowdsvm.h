#pragma once

#include <span>

#include "core/kinds/classes/methods/margin/label_counts.h"
#include "core/kinds/classes/methods/margin/labelling.h"
#include "core/kinds/classes/methods/margin/weight_solver.h"

namespace crowd {

struct CrowdSvmSettings {
  MarginSettings svm;
  RoundLimit limit;
  bool soft_counts = false;
  std::span<const double> weight_guess = {};

  static CrowdSvmSettings read(const Options& options) {
    return {MarginSettings::read(options), round_limit(options), options.text("counts") == "soft"};
  }
};

// Includes the copy of the votes that a resumed fit or a mini-batch makes.
inline double crowdsvm_memory(const Shape& shape) {
  return joint_memory(shape) + WeightSolver::memory(shape) + (8 * shape.votes);
}

// CrowdSVM's rounds on `votes`. Before and after, `counts` includes these votes under `labels`. The
// model's weights are the prior mean. Of the fit, it fills in the rounds and the SVM's objective.
Fit run_crowdsvm_rounds(const Votes& votes, std::span<ClassId> labels,
                        const CrowdSvmSettings& settings, LabelCounts& counts, JointModel& model,
                        Runtime& runtime);

}  // namespace crowd
