#pragma once

#include <vector>

#include "core/model/margin/label_counts.h"
#include "core/model/margin/labelling.h"
#include "core/model/margin/weight_solver.h"

namespace crowd {

struct CrowdSvmSettings {
  MarginSettings svm;
  RoundLimit limit;
  bool soft_counts = false;
  std::span<const double> weight_guess = {};

  static CrowdSvmSettings read(const Options& options) {
    return {MarginSettings::read(options), RoundLimit::read(options),
            options.text("counts") == "soft"};
  }
};

inline double crowdsvm_memory(const Shape& shape) {
  return shape.posterior_bytes() + (4 * shape.confusion_bytes()) + WeightSolver::memory(shape);
}

// CrowdSVM's rounds on `votes`, from `labels`. It adds these votes to `counts`, and takes the
// model's weights as their prior mean. Of the fit, it fills in the rounds and the SVM's objective.
Fit run_crowdsvm_rounds(const Votes& votes, std::vector<ClassId> labels,
                        const CrowdSvmSettings& settings, LabelCounts& counts, JointModel& model,
                        Runtime& runtime);

}  // namespace crowd
