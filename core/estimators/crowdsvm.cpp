// CrowdSVM: Dawid and Skene's confusion matrices, regularised by max-margin majority voting. Each
// round estimates the matrices and solves the SVM for the current labels, then gives each item the
// class with the best log-likelihood minus hinge loss. The objective, which no step raises, is the
// SVM's minus the log-probability of the smoothed counts.
//
// Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015, section 4.1.
//
// Departures: those of m3v; the matrices are posterior means; counts=soft and class_prior=learned
// are additions.

#include <array>

#include "core/model/em.h"
#include "core/model/margin/crowdsvm_rounds.h"
#include "core/model/margin/tuning.h"

namespace crowd {
namespace {

constexpr std::array kOptions = {
    kCostOption,
    kMarginOption,
    kPriorVarianceOption,
    smoothing_option("1"),
    class_prior_option("uniform"),
    kCountsOption,
    kTuneOption,
    max_iter_option("100"),
    kRelabelTolOption,
};

Fit fit_once(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  CrowdSvmSettings settings = CrowdSvmSettings::read(problem.options);
  settings.weight_guess = warm_weights(problem);
  LabelCounts counts(problem, context);
  JointModel model(votes, settings.svm.hinge);
  Fit result = run_crowdsvm_rounds(votes, starting_labels(problem, context), settings, counts,
                                   model, context);
  result.objective = result.objective.value_or(0) + counts.surprise(context);
  result.posterior = model.posterior(votes, context);
  result.parameters = joint_parameters(counts.estimate(context), model.weights(), model.hinge());
  return result;
}

Fit fit(const Problem& problem, Context& context) {
  return fit_tuned(fit_once, crowdsvm_memory, problem, context);
}

}  // namespace

extern constinit const Estimator crowdsvm_estimator{
    .name = "crowdsvm",
    .description = "Confusion matrices and max-margin worker weights, fitted together",
    .citation = "Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .fit = fit,
    .memory = crowdsvm_memory,
    .predict = predict_joint,
    .evidence = joint_evidence,
};

}  // namespace crowd
