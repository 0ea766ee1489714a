#pragma once

#include "core/kinds/classes/methods/auto/tuning.h"
#include "core/kinds/classes/methods/auto/worker_model.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// Learns the parameters of a SubtypeModel into `fit`, with its notes and rounds but no posterior.
HeldOutOpinions fit_subtypes(const Problem& problem, const AutoTuning& tuning, Fit& fit,
                             Runtime& runtime);

// Peak bytes of that, of the model and of its posterior.
double subtype_bytes(const Shape& shape);

}  // namespace crowd
