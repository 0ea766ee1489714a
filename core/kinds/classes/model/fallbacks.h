#pragma once

#include "core/kinds/classes/model/estimator.h"

// What the registry uses where an Estimator leaves a function out.
namespace crowd {

double fallback_memory(const Shape& shape);
// For a method that keeps a few numbers per vote, item and worker, and a compact posterior.
double linear_memory(const Shape& shape);

Posterior fallback_predict(const Votes& votes, const Parameters& parameters, const Options& options,
                           Context& context);

void fallback_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                       std::span<double> out);

}  // namespace crowd
