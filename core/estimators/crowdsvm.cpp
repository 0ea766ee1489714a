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
#include "core/model/margin/label_counts.h"
#include "core/model/margin/labelling.h"
#include "core/model/margin/tuning.h"
#include "core/model/margin/weight_solver.h"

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

double memory(const Shape& shape) {
  return shape.posterior_bytes() + (4 * shape.confusion_bytes()) + WeightSolver::memory(shape);
}

std::size_t count_changes(std::span<const ClassId> before, std::span<const ClassId> after) {
  std::size_t changes = 0;
  for (std::size_t item = 0; item < before.size(); ++item)
    changes += before[item] != after[item] ? 1 : 0;
  return changes;
}

Fit fit_once(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const MarginSettings settings = MarginSettings::read(problem.options);
  const bool soft = problem.options.text("counts") == "soft";
  std::vector<ClassId> labels = starting_labels(problem, context);
  std::vector<ClassId> counted = labels;
  LabelCounts counts(problem);
  counts.add(votes, labels, context);
  JointModel model(votes, settings.hinge);
  WeightSolver solver(votes, settings, model.weights(), context);
  if (problem.warm_start != nullptr) solver.start_near(warm_weights(problem), labels);

  Fit result;
  double svm_objective = 0;
  RoundLimit::read(problem.options).run(result, votes, context, [&] {
    if (soft && result.iterations > 0) {
      counts.recount(votes, model.posterior(votes, context), context);
    } else {
      counts.move(votes, counted, labels, context);
    }
    counted = labels;
    counts.update(model, context);
    svm_objective = solver.solve(labels).primal;
    model.relabel(votes, labels, context);
    return count_changes(counted, labels);
  });
  result.objective = svm_objective + counts.surprise(context);
  result.posterior = model.posterior(votes, context);
  result.parameters = joint_parameters(counts.estimate(context), model.weights(), settings.hinge);
  return result;
}

Fit fit(const Problem& problem, Context& context) {
  return fit_tuned(fit_once, memory, problem, context);
}

}  // namespace

extern constinit const Estimator crowdsvm_estimator{
    .name = "crowdsvm",
    .description = "Confusion matrices and max-margin worker weights, fitted together",
    .citation = "Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .fit = fit,
    .memory = memory,
    .predict = predict_joint,
    .evidence = joint_evidence,
};

}  // namespace crowd
