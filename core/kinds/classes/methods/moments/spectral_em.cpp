// Dawid and Skene's model, fitted by EM from the spectral estimate instead of the vote shares: the
// same as dawid_skene with init=spectral.
//
// Zhang, Chen, Zhou and Jordan, Spectral Methods Meet EM, 2014; "MM+EM" in Kim 2018.
//
// Departures: those of spectral and of dawid_skene.

#include <array>

#include "core/kinds/classes/methods/dawid_skene/em_start.h"

namespace crowd::spectral_em_method {
namespace {

constexpr std::array kOptions = {smoothing_option("0.1"), class_prior_option("learned"),
                                 max_iter_option("1000"), kEmTolOption};

Fit fit(const Problem& problem, Context& context) {
  Problem started = problem;
  started.options.set("init", "spectral");
  return context.fit("dawid_skene", std::move(started));
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "spectral_em",
    .description = "Dawid-Skene EM, started from the spectral estimate",
    .citation = "Zhang, Chen, Zhou and Jordan 2014",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = em_start_memory,
    .predict = predict_em,
};

}  // namespace crowd::spectral_em_method
