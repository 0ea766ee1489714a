#pragma once

#include <optional>

#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/expectation.h"

namespace crowd {

struct EmSettings {
  double smoothing = 0.1;
  bool learn_prior = true;
  std::int64_t max_iter = 1000;
  double tol = 1e-7;  // On the objective's gain per vote; 0 runs all rounds.
  LoneVotes lone_votes = LoneVotes::counted;
  std::span<const double> history = {};
};

constexpr OptionSpec smoothing_option(std::string_view default_value) {
  return real_option("smoothing", default_value, 0, 1e9,
                     "Pseudo-votes added to every cell of a worker's confusion matrix");
}

constexpr OptionSpec class_prior_option(std::string_view default_value) {
  return choice_option("class_prior", default_value, "learned|uniform",
                       "Whether to learn how common each class is");
}

constexpr OptionSpec kEmTolOption =
    tol_option("1e-7", "Stop when a round raises the objective by less than this per vote");

// From the options smoothing, class_prior, max_iter and tol, and the problem's history.
EmSettings em_settings(const Problem& problem);

// The warm start's model, if the problem has one.
std::optional<ConfusionModel> warm_model(const Problem& problem);

// Expectation-maximisation for Dawid and Skene's model, from `start` or else from the vote shares.
// The objective is the log-likelihood plus the smoothing's log-prior.
Fit fit_em(const Votes& votes, const EmSettings& settings, std::optional<ConfusionModel> start,
           Runtime& runtime);

// Labels votes with the parameters of fit_em, lone votes as it did.
Posterior predict_em(const Votes& votes, const Parameters& parameters, const Options& options,
                     Context& context);

}  // namespace crowd
