#pragma once

#include <cmath>

#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// Repeats round(tol), which says whether it changed less than that, within the options max_iter and
// tol. Sets the fit's iterations and converged.
template <class Round>
void run_rounds(const Problem& problem, Runtime& runtime, Fit& fit, const Round& round) {
  const std::int64_t max_iter = problem.options.integer("max_iter");
  const double tol = problem.options.real("tol");
  fit.converged = false;
  for (fit.iterations = 0; !fit.converged && fit.iterations < max_iter; ++fit.iterations) {
    runtime.progress(static_cast<double>(fit.iterations), static_cast<double>(max_iter));
    fit.converged = round(tol);
  }
}

// The same for a round() that returns the objective, where tol bounds its change per vote.
template <class Round>
void raise_objective(const Problem& problem, Runtime& runtime, Fit& fit, const Round& round) {
  run_rounds(problem, runtime, fit, [&](double tol) {
    const double previous = fit.objective.value_or(-HUGE_VAL);
    fit.objective = round();
    return std::abs(*fit.objective - previous) < tol * static_cast<double>(problem.votes.size());
  });
}

}  // namespace crowd
