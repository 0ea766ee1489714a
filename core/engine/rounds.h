#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/options.h"
#include "core/engine/runtime.h"

// The loop of every iterative method.
namespace crowd {

struct RoundLimit {
  std::int64_t max_iter;
  double tol;
  bool shows_progress = true;
};

inline RoundLimit round_limit(const Options& options) {
  return {options.integer("max_iter"), options.real("tol")};
}

// Calls round(tol) until it returns true for "converged", at most max_iter times. Keeps
// result.iterations and result.converged up to date.
template <class Result, class Round>
void run_rounds(const RoundLimit& limit, Runtime& runtime, Result& result, const Round& round) {
  result.converged = false;
  for (result.iterations = 0; !result.converged && result.iterations < limit.max_iter;
       ++result.iterations) {
    if (limit.shows_progress) {
      runtime.progress(static_cast<double>(result.iterations), static_cast<double>(limit.max_iter));
    }
    result.converged = round(limit.tol);
  }
}

// run_rounds for a round() that returns the objective, which is kept in result.objective. It has
// converged when that changes by less than tol per vote.
template <class Result, class Round>
void raise_objective(const RoundLimit& limit, std::size_t votes, Runtime& runtime, Result& result,
                     const Round& round) {
  run_rounds(limit, runtime, result, [&](double tol) {
    const double previous = result.objective.value_or(-HUGE_VAL);
    result.objective = round();
    return std::abs(*result.objective - previous) < tol * static_cast<double>(votes);
  });
}

}  // namespace crowd
