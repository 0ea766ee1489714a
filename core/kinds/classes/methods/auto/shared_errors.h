#pragma once

#include <optional>
#include <string>

#include "core/kinds/classes/methods/auto/confidence.h"
#include "core/kinds/classes/methods/auto/tuning.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/weak_evidence.h"

namespace crowd {

// How far a fit of the workers can be believed.
struct Reliability {
  Calibration calibration = {};
  double weakness = 0;  // From 0 to 1: how likely a bias that all share is.
  std::optional<InputProblem> warning = std::nullopt;
  std::string note = {};
  // Whether a small panel overrules a worker who may be the only one that is right.
  bool overrules_a_dissenter = false;
  double correlation = 0;  // Between two workers' errors.

  void write(Fit& fit) const;
};

Reliability allow_for_shared_errors(const Problem& problem, const WorkerModel& model,
                                    const Posterior& slots, const ChanceAgreement& agreement,
                                    const AutoTuning& tuning, Runtime& runtime);

}  // namespace crowd
