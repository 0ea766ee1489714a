#pragma once

#include <span>

#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// -log P(votes | labels), under the smoothed confusion matrices of those same labels. Memory is
// linear in the votes.
double label_log_loss(const Votes& votes, std::span<const ClassId> labels, double smoothing,
                      Runtime& runtime);

using FitFunction = Fit (*)(const Problem&, Context&);

// Calls `fit`. With tune=likelihood, first chooses c and margin by Tian and Zhu's rule: of
// c = 2^-8 ... 1 and margin = 1, 3, 5, the pair whose labels have the least label_log_loss. A warm
// start keeps the pair that was chosen before.
Fit fit_tuned(FitFunction fit, double (*memory)(const Shape&), const Problem& problem,
              Context& context);

}  // namespace crowd
