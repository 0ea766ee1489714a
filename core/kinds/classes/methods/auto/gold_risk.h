#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/methods/auto/gold_regression.h"
#include "core/kinds/classes/model/gold_sample.h"

// Whether to believe a fit that has learned from the gold, over the fit that has not.
namespace crowd {

// The chance that the former is right, from how much better it predicts the examples when they are
// `held_out`. `before` are the probabilities without gold, and `weakness` is their Reliability's.
double trust_in_gold(const Votes& votes, const Posterior& before,
                     std::span<const GoldRegression::Example> examples,
                     std::span<const std::vector<double>> held_out, const GoldComparison& gold,
                     double weakness);

// Whether, even with bad luck, the labels of `after` make at most 2% more of the unpinned items
// wrong.
bool is_safe_change(const Votes& votes, const Posterior& before, const Posterior& after,
                    double trust, Runtime& runtime);

}  // namespace crowd
