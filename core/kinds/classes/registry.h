#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/kinds/classes/model/estimator.h"

namespace crowd {

std::span<const Estimator* const> all_estimators();
// Throws an error that lists the methods.
const Estimator& find_estimator(std::string_view method);

// The options that every method accepts, whether or not it has rounds or random draws.
std::span<const OptionSpec> shared_method_options();
// The method's own options, then the shared ones.
std::vector<OptionSpec> option_specs(const Estimator& estimator);

// Throws if the method cannot fit these votes, or would need more memory.
void check_feasible(const Estimator& estimator, const Votes& votes, double max_memory);
// Throws an error that lists the methods that do.
void check_takes_history(const Estimator& estimator);
void check_takes_probability(const Estimator& estimator);

// Fits and predictions go through the context, which checks the options, the method's needs and
// its memory, answers empty and one-class problems itself, and pins gold.
Context make_context(Host host = {});

// What each vote on the item adds to the chosen class over its rival, in the order of votes.on().
void vote_evidence(const Estimator& estimator, const Votes& votes, const Fit& fit,
                   const Contest& contest, std::span<double> out);

}  // namespace crowd
