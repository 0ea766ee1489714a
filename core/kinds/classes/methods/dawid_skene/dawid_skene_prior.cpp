// Dawid and Skene's model with a flat Dirichlet prior on every confusion row and equally likely
// classes: the baseline "DS+Prior" of Tian and Zhu, Max-Margin Majority Voting for Learning from
// Crowds, 2015.
//
// Departure: the M step takes the posterior mean, since under this prior the mode is plain EM's.

#include <array>

#include "core/kinds/classes/methods/dawid_skene/em.h"

namespace crowd::dawid_skene_prior_method {
namespace {

constexpr std::array kOptions = {
    smoothing_option("1"),
    class_prior_option("uniform"),
    max_iter_option("100"),
    kEmTolOption,
};

Fit fit(const Problem& problem, Context& context) {
  return fit_em(problem.votes, em_settings(problem), warm_model(problem), context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "dawid_skene_prior",
    .description = "Dawid-Skene with stronger smoothing and equally likely classes",
    .citation = "Dawid and Skene 1979; Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
};

}  // namespace crowd::dawid_skene_prior_method
