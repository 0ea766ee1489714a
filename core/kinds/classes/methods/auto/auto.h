#pragma once

#include <optional>

#include "core/ingest/input_problem.h"
#include "core/kinds/classes/methods/auto/tuning.h"
#include "core/kinds/classes/model/estimator.h"

// Method `auto`, for the callers that vary its constants or want its warning.
namespace crowd {

// The options max_iter and tol must be set.
Fit fit_auto(const Problem& problem, const AutoTuning& tuning, Runtime& runtime);

// Why a fit without gold would have to lower its confidence, if it would.
std::optional<InputProblem> warning_of_auto(const Votes& votes, Runtime& runtime);

Posterior predict_auto(const Votes& votes, const Parameters& parameters, Runtime& runtime);

// Each vote's pull by the parts of the model, scaled so that with the class prior's the pulls add
// up to the item's log-odds.
void auto_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                   std::span<double> out);

double auto_bytes(const Shape& shape);

}  // namespace crowd
