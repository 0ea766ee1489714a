#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/kinds/classes/methods/margin/settings.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// A Gibbs step for the weights w, whose density given the labels is proportional to
//
//   Normal(w; 0, prior_variance) * exp(-sum_i hinge loss of item i).
//
// One inverse Gaussian draw per item makes w normal (Polson and Scott 2011). That normal is drawn
// by solving a perturbed linear system with conjugate gradients, so its workers x workers precision
// matrix is never formed. Each item's rival class is frozen during the step, although it depends on
// w, so the step is exact for two classes only.
class AugmentedSampler {
 public:
  AugmentedSampler(Votes votes, const MarginSettings& settings, Runtime& runtime);

  static double memory(const Shape& shape) {
    return (16 * shape.votes) + (32 * shape.items) + (96 * shape.workers);
  }

  void draw(std::span<const ClassId> labels, std::span<double> weights, Random& random);

 private:
  // An item adds curvature * g g' to the precision, where g is +1 for each vote for its label and
  // -1 for each vote for its rival. An entry of g is stored as 2 * worker, plus 1 if it is
  // negative.
  struct Term {
    double curvature;
    std::size_t length;
  };
  struct Terms {
    std::vector<Term> terms;
    std::vector<std::uint32_t> entries;
  };
  // A run of items, cut by the data alone, with sums of its own.
  struct Lane {
    // Short terms are grouped by length, which makes the loops over them predictable.
    std::array<Terms, 12> by_length;
    std::vector<double> sums;      // Per entry.
    std::vector<double> diagonal;  // Per entry.
  };

  template <class Scores>
  void augment(std::size_t index, std::span<const ClassId> labels, std::span<const double> weights,
               Random random, Scores& scores);
  void multiply(std::span<const double> vector, std::span<double> product);
  void add_sums(std::span<double> total) const;
  void solve(std::vector<double> residual, std::span<const double> diagonal,
             std::span<double> weights);

  Votes votes_;
  MarginSettings settings_;
  Runtime& runtime_;
  std::vector<Lane> lanes_;
  std::vector<ItemId> boundaries_;
  std::vector<double> signed_;  // The vector being multiplied, per entry.
};

}  // namespace crowd
