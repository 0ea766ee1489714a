#pragma once

#include <span>
#include <vector>

#include "core/kinds/comparisons/verdicts.h"

namespace crowd::comparisons {

// Newton's equations for the scores. The matrix is the Laplacian of the pairs plus the prior, with
// one last unknown: a shift of every judge's left bias, which may trade off against the scores.
struct ScoreSystem {
  explicit ScoreSystem(const Comparisons& data)
      : pairs(data.pairs),
        curvature(data.pairs.size()),
        prior(data.names().size()),
        coupling(prior.size()),
        gradient(prior.size() + 1) {}

  std::size_t shift() const { return prior.size(); }
  // For the contenders, and then the shift.
  std::vector<double> diagonal(Runtime& runtime) const;
  // By conjugate gradients, until the residual has fallen by the factor `tolerance`.
  std::vector<double> solve(std::vector<double> right_side, double tolerance,
                            Runtime& runtime) const;
  // The last column of the inverse.
  std::vector<double> covariance_with_shift(Runtime& runtime) const;

  std::span<const Pair> pairs;
  std::vector<double> curvature;  // By pair.
  std::vector<double> prior;      // By contender: a precision.
  std::vector<double> coupling;   // By contender, with the shift.
  double shift_curvature = 1;
  std::vector<double> gradient;
};

// Subtracts each pool's mean from its members' values.
void centre(std::span<double> values, const Pools& pools);

// The covariance of the scores in each pool, around the pool's mean and for a known shift. Each
// is a square matrix by Pools::place, or empty for a pool of more than `largest` members.
std::vector<std::vector<double>> pool_covariances(const ScoreSystem& system, const Pools& pools,
                                                  std::size_t largest, Runtime& runtime);

// to += factor * from.
void add_multiple(std::span<double> to, double factor, const double* from);
double dot(std::span<const double> one, const double* other);

}  // namespace crowd::comparisons
