// Dawid and Skene's model by the method of moments, with no iteration. The workers are dealt into
// three groups; the joint distribution of the groups' votes gives each group's confusion matrix
// through an eigendecomposition; and each worker is then scored against the other two groups.
//
// Zhang, Chen, Zhou and Jordan, Spectral Methods Meet EM, 2014. The eigenvalue identity is that of
// "MM" in Kim, A Maximum-Likelihood and Moment-Matching Density Estimator for Crowd-Sourcing Label
// Prediction, 2018.
//
// Departures: a group's votes are averaged per item, so that sparse votes work; estimates are
// projected onto probability vectors; rare workers are shrunk towards their group; and the
// likeliest of five deals is kept. Where the moments fail, one M step from the vote shares takes
// their place.

#include <array>

#include "core/kinds/classes/methods/dawid_skene/em_start.h"
#include "core/kinds/classes/methods/moments/spectral_estimate.h"

namespace crowd::spectral_method {
namespace {

constexpr std::array kOptions = {smoothing_option("0.1"), class_prior_option("learned")};

Fit labelled_by(ConfusionModel model, const Votes& votes, Runtime& runtime) {
  Fit fit;
  fit.posterior = Posterior::dense(votes.items(), votes.classes());
  fit.log_likelihood =
      Expectation(votes, LoneVotes::counted, runtime).run(model, nullptr, &fit.posterior);
  std::move(model).write(fit.parameters);
  return fit;
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const EmSettings one_step{.smoothing = problem.options.real("smoothing"),
                            .learn_prior = problem.options.text("class_prior") == "learned",
                            .max_iter = 1,
                            .history = problem.history};
  SpectralEstimate estimate =
      spectral_estimate(votes, one_step, problem.options.integer("seed"), context);
  if (!estimate.model) {
    Fit stand_in = fit_em(votes, one_step, std::nullopt, context);
    return {.posterior = std::move(stand_in.posterior),
            .parameters = std::move(stand_in.parameters),
            .objective = std::nullopt,
            .log_likelihood = stand_in.log_likelihood,
            .chosen = {},
            .notes = {std::move(estimate.note)}};
  }
  Fit result = labelled_by(std::move(*estimate.model), votes, context);
  if (has_anchors(problem)) return result;
  auto renamed = realigned(votes, result, context);
  return renamed ? labelled_by(std::move(*renamed), votes, context) : std::move(result);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "spectral",
    .description = "Confusion matrices from the moments of three groups of workers, without EM",
    .citation = "Zhang, Chen, Zhou and Jordan 2014; Kim 2018",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .fit = fit,
    .memory = spectral_memory,
};

}  // namespace crowd::spectral_method
