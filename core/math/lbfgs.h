#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/engine/runtime.h"

namespace crowd {

// Returns the value at `x`, and writes every entry of the gradient there.
using Differentiable = std::function<double(std::span<const double> x, std::span<double> gradient)>;

struct LbfgsSettings {
  std::int64_t max_iter = 500;
  // Stop after three rounds in a row that each lower the value by less; 0 runs all rounds.
  double tol = 0;
};

struct LbfgsResult {
  double value = 0;
  std::int64_t iterations = 0;
  bool converged = false;
};

// Moves `x` to a local minimum. `scale` estimates the diagonal of the inverse Hessian; a variable
// whose scale is 0 stays where it is. No variable moves by more than 2 in a round, which suits
// logits. The thread count does not change the result, and `function` may throw.
LbfgsResult minimise(const Differentiable& function, std::span<double> x,
                     std::span<const float> scale, const LbfgsSettings& settings, Runtime& runtime);

// Peak bytes of minimise(), with the caller's `x` and `scale`.
double lbfgs_bytes(double variables);

}  // namespace crowd
