// Each worker has a confusion matrix P(given | true), and votes are independent given the truth.
// EM maximises the likelihood of the votes.
//
// Dawid and Skene, Maximum Likelihood Estimation of Observer Error-Rates Using the EM Algorithm,
// Applied Statistics 28, 1979.
//
// Departures: counts are smoothed (smoothing=0 gives the paper's estimates), and an item with a
// single vote is labelled from that worker's record on other items instead of taking part in EM.

#include <array>

#include "core/kinds/classes/methods/dawid_skene/em_start.h"

namespace crowd::dawid_skene_method {
namespace {

constexpr std::array kOptions = {
    smoothing_option("0.1"),
    class_prior_option("learned"),
    choice_option("init", "vote", "vote|spectral|random",
                  "Where EM starts: the vote shares, the spectral estimate or random matrices"),
    max_iter_option("1000"),
    kEmTolOption,
};

EmStart start_of(const Options& options) {
  if (options.text("init") == "spectral") return EmStart::spectral;
  return options.text("init") == "random" ? EmStart::random : EmStart::vote;
}

Fit fit(const Problem& problem, Context& context) {
  EmSettings settings = em_settings(problem);
  settings.lone_votes = LoneVotes::left_out;
  return fit_em_from(start_of(problem.options), problem, settings, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "dawid_skene",
    .description = "A confusion matrix per worker, fitted by EM",
    .citation = "Dawid and Skene 1979",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .predict = predict_em,
};

}  // namespace crowd::dawid_skene_method
