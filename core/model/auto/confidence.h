#pragma once

#include <vector>

#include "core/model/auto/tuning.h"
#include "core/model/auto/worker_model.h"
#include "core/model/parameters.h"

namespace crowd {

// Turns a model's opinions into probabilities that can be believed.
struct Calibration {
  // An item's log-probabilities are divided by 1 + discount * (votes - 1).
  double discount = 0;
  // The share of the answer that is then left to the plain vote.
  double retreat = 0;
  // Empty without gold. Else the powers of that answer, of the records, of the weights and of the
  // plain vote, then an offset per class where rows are dense.
  std::vector<double> from_gold;

  double temperature(std::size_t votes) const {
    return 1 + (discount * static_cast<double>(votes - 1));
  }

  static Calibration read(const Parameters& parameters, const Votes& votes);
  void write(Parameters& parameters) const;
};

// The correlation between two workers' being right on one item, given its class.
double error_correlation(const Votes& votes, const WorkerModel& model, const Posterior& slots,
                         Runtime& runtime);

// Fits Calibration::from_gold by logistic regression, with a prior that changes nothing.
void calibrate_on_gold(const Votes& votes, const WorkerModel& model, const Posterior& slots,
                       const HeldOutOpinions& opinions, const AutoTuning& tuning,
                       Calibration& calibration, Runtime& runtime);

// Fills the model's blank posterior.
void write_posterior(const Votes& votes, const WorkerModel& model, const Calibration& calibration,
                     Posterior& posterior, Runtime& runtime);

}  // namespace crowd
