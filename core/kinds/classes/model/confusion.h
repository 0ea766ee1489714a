#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/kinds/classes/model/parameters.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// Probabilities are raised to this before they are multiplied or their logarithm is taken.
constexpr double kLeastProbability = 1e-30;

inline double floored_log(double probability) {
  return std::log(std::max(probability, kLeastProbability));
}

// Dawid and Skene's model, or the expected counts behind it: one number per class, and one per
// worker, true class and given class, at [(worker * classes + true) * classes + given].
struct ConfusionModel {
  std::vector<double> prior;
  std::vector<double> confusion;

  // The prior is uniform if `parameters` has none.
  static ConfusionModel read(const Parameters& parameters, const Votes& votes);
  void write(Parameters& parameters) &&;
};

// Expected counts under any posterior.
ConfusionModel expected_counts(const Votes& votes, const Posterior& posterior, Runtime& runtime);

// Bayes' rule for every item, with gold pinned.
Posterior bayes_posterior(const Votes& votes, const ConfusionModel& model, Runtime& runtime);

// The log of the probability of the votes, and of the pins.
double log_likelihood(const Votes& votes, const ConfusionModel& model, Runtime& runtime);

}  // namespace crowd
