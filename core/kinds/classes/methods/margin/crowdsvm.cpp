// CrowdSVM: Dawid and Skene's confusion matrices, regularised by max-margin majority voting. Each
// round estimates the matrices and solves the SVM for the current labels, then gives each item the
// class with the best log-likelihood minus hinge loss. The objective, which no step raises, is the
// SVM's minus the log-probability of the smoothed counts.
//
//   matrices   P(given | true) is proportional to smoothing + the count under the labels
//   weights    minimise |w|^2 / (2 prior_variance) + c sum_i max(0, margin - lead of label i)
//   labels     maximise log P(class) + sum of log P(vote | class) - c max(0, margin - lead of
//   class)
//
// The three steps are in label_counts.h, weight_solver.h and joint_model.h.
//
// Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015, section 4.
//
// Departures: those of m3v; the matrices are posterior means; counts=soft and class_prior=learned
// are additions.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/methods/margin/crowdsvm.h"
#include "core/kinds/classes/methods/margin/tuning.h"

namespace crowd {

Fit run_crowdsvm_rounds(const Votes& votes, std::span<ClassId> labels,
                        const CrowdSvmSettings& settings, LabelCounts& counts, JointModel& model,
                        Runtime& runtime) {
  std::vector<ClassId> next(labels.begin(), labels.end());
  WeightSolver solver(votes, settings.svm, model.weights(), runtime);
  if (!settings.weight_guess.empty()) solver.start_near(settings.weight_guess, labels);
  Fit fit;
  run_rounds(settings.limit, runtime, fit, [&](double tol) {
    // The confusion matrices, from the counts under the current labels.
    if (settings.soft_counts && fit.iterations > 0) {
      counts.recount(votes, model.posterior(votes, runtime), runtime);
    } else {
      counts.move(votes, labels, next, runtime);
    }
    std::ranges::copy(next, labels.begin());
    counts.update(model, runtime);
    // The weights, from the SVM for those labels. Then the labels, from both.
    fit.objective = solver.solve(labels).primal;
    return static_cast<double>(model.relabel(votes, next, runtime)) < tol * votes.items();
  });
  return fit;
}

}  // namespace crowd

namespace crowd::crowdsvm_method {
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
    relabel_tol_option("1e-4"),
};

constexpr double kFarLead = 1.25;  // In margins.

// How far each item's label leads the weighted vote.
std::vector<float> leads_of(const Votes& votes, std::span<const ClassId> labels,
                            std::span<const double> weights, Runtime& runtime) {
  std::vector<float> leads(votes.items());
  ItemParts::short_parts(votes.starts())
      .for_each(runtime, [&](std::size_t /*part*/, ItemId begin, ItemId end) {
        with_class_scores(votes.classes(), [&](auto& scores) {
          for (ItemId item = begin; item < end; ++item) {
            scores.tally(votes.on(item), weights);
            leads[item] = static_cast<float>(scores.lead(labels[item]));
          }
        });
      });
  return leads;
}

// After a few new votes, the settled items that are far beyond the margin will stay there and do
// not move the weights, so the rounds leave them out. If that proves wrong, rounds on all items
// follow.
Fit resume(const Problem& problem, std::span<ClassId> labels, CrowdSvmSettings settings,
           LabelCounts& counts, JointModel& model, Runtime& runtime) {
  const Votes& votes = problem.votes;
  const Hinge hinge = model.hinge();
  const std::vector<ClassId> settled = settled_labels(problem);
  std::vector<float> leads = leads_of(votes, labels, settings.weight_guess, runtime);
  std::vector<ItemId> open;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (leads[item] < kFarLead * hinge.margin || settled[item] == kNoClass) open.push_back(item);
  }
  if (open.empty()) return run_crowdsvm_rounds(votes, labels, settings, counts, model, runtime);

  std::vector<ClassId> open_labels(open.size());
  std::ranges::transform(open, open_labels.begin(), [&](ItemId item) { return labels[item]; });
  CrowdSvmSettings focused = settings;
  focused.limit.tol *= votes.items() / static_cast<double>(open.size());
  Fit fit = run_crowdsvm_rounds(votes.subset(open), open_labels, focused, counts, model, runtime);
  for (std::size_t at = 0; at < open.size(); ++at) labels[open[at]] = open_labels[at];

  leads = leads_of(votes, labels, model.weights(), runtime);
  for (const ItemId item : open) leads[item] = HUGE_VALF;
  double missed = 0;
  for (const float lead : leads) missed += hinge.loss(lead);
  if (missed <= settings.svm.gap * fit.objective.value_or(0)) return fit;

  const std::vector<double> guess(model.weights().begin(), model.weights().end());
  std::ranges::fill(model.weights(), 0.0);
  settings.weight_guess = guess;
  return run_crowdsvm_rounds(votes, labels, settings, counts, model, runtime);
}

Fit fit_once(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  CrowdSvmSettings settings = CrowdSvmSettings::read(problem.options);
  std::vector<ClassId> labels = starting_labels(problem, context);
  LabelCounts counts(problem, context);
  counts.add(votes, labels, context);
  JointModel model(votes, settings.svm.hinge, context);
  settings.weight_guess = warm_weights(problem);
  Fit result = problem.warm_start != nullptr && !settings.soft_counts
                   ? resume(problem, labels, settings, counts, model, context)
                   : run_crowdsvm_rounds(votes, labels, settings, counts, model, context);
  result.objective = result.objective.value_or(0) + counts.log_loss(context);
  result.posterior = model.posterior(votes, context);
  result.parameters = joint_parameters(counts.estimate(context), model.weights(), model.hinge());
  return result;
}

Fit fit(const Problem& problem, Context& context) {
  return fit_tuned(fit_once, crowdsvm_memory, problem, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "crowdsvm",
    .description = "Confusion matrices and max-margin worker weights, fitted together",
    .citation = "Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = crowdsvm_memory,
    .predict = predict_joint,
    .evidence = joint_evidence,
};

}  // namespace crowd::crowdsvm_method
