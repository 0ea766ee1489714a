// Max-margin majority voting: one weight per worker, such that each item's label leads the weighted
// vote by a margin. It alternates between the weights, which solve an SVM for the current labels,
// and the labels, which win the weighted vote. Both steps lower the SVM's objective
//
//   |w|^2 / (2 prior_variance) + c sum_i max(0, margin - lead_i),
//
// where lead_i is the summed weight of the votes for item i's label, less that of its best rival.
//
// Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015, section 3.
//
// Departures: the dual's constraint is corrected (see weight_solver.h), and c and the margin have
// fixed defaults; the paper's choice of them is tune=likelihood.

#include <array>

#include "core/kinds/classes/methods/margin/labelling.h"
#include "core/kinds/classes/methods/margin/tuning.h"
#include "core/kinds/classes/methods/margin/weight_solver.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd::m3v_method {
namespace {

constexpr std::array kOptions = {
    kCostOption, kMarginOption,          kPriorVarianceOption,
    kTuneOption, max_iter_option("100"), relabel_tol_option("3e-4"),
};

double memory(const Shape& shape) { return linear_memory(shape) + WeightSolver::memory(shape); }

Fit fit_once(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  // Not from a warm start: there are many optima, and a resumed fit would stay in its own.
  std::vector<ClassId> labels = majority_labels(votes, context);
  std::vector<double> weights(votes.workers());
  WeightSolver solver(votes, MarginSettings::read(problem.options), weights, context);
  Fit result;
  run_rounds(round_limit(problem.options), context, result, [&](double tol) {
    result.objective = solver.solve(labels).primal;
    return static_cast<double>(relabel_by_weight(votes, weights, labels, context)) <
           tol * votes.items();
  });
  result.posterior = weighted_vote_softmax(votes, weights, context);
  result.parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
  return result;
}

Fit fit(const Problem& problem, Context& context) {
  return fit_tuned(fit_once, memory, problem, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "m3v",
    .description = "Max-margin majority voting: worker weights from an SVM",
    .citation = "Tian and Zhu 2015",
    .options = kOptions,
    .incremental = &kSameOptions,
    .fit = fit,
    .memory = memory,
};

}  // namespace crowd::m3v_method
