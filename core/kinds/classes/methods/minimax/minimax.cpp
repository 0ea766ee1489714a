#include "core/kinds/classes/methods/minimax/minimax.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/engine/large_arrays.h"
#include "core/engine/runtime.h"
#include "core/kinds/classes/methods/dawid_skene/em_start.h"
#include "core/kinds/classes/methods/minimax/minimax_objective.h"
#include "core/kinds/classes/model/score_matrix.h"
#include "core/kinds/classes/model/voting.h"
#include "core/math/lbfgs.h"
#include "core/port/quad.h"

namespace crowd {
namespace {

using Truth = MinimaxObjective::Truth;

// Shared: the penalty on item parameters, which depends on the size of the fitted crowd.
constexpr std::string_view kItemPenaltyBlock = "item_penalty";
constexpr double kLeastItemPenalty = 1e-15;

// At zero all classes look alike, so the first rounds take the vote shares for the truth.
constexpr std::int64_t kOpeningRounds = 10;
// A learned prior can swallow a class of a balanced set, so it needs one label above this share.
constexpr double kDominantShare = 0.6;
// Sound fits of the public sets keep over 0.9 of the plain vote's support.
constexpr double kLeastSupport = 0.85;

MinimaxTerms terms_for(MinimaxScale scale, const Votes& votes, const Options& options) {
  const bool centered = options.text("form") == "centered";
  const double commonest = std::ranges::max(votes.count_by_class());
  const auto active_workers = static_cast<double>(
      std::ranges::count_if(votes.count_by_worker(), [](auto count) { return count > 0; }));
  const double worker_penalty = options.real("gamma") * votes.classes() * votes.classes();
  return {.ordinal = scale == MinimaxScale::ordinal,
          .centered = centered,
          .learn_prior = centered && commonest > kDominantShare * static_cast<double>(votes.size()),
          .worker_penalty = worker_penalty,
          .item_penalty = worker_penalty * votes.items() / active_workers};
}

// Whether the unpinned items have all but the same probability for every class.
bool is_flat(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  double confidence = 0;
  double items = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (votes.gold(item) != kNoClass) continue;
    confidence += std::ranges::max(posterior.row(item));
    ++items;
  }
  return confidence * votes.classes() < 1.05 * items;
}

// Whether the unpinned items' labels have far fewer votes than their plain winners. With few votes
// per worker the published form learns next to nothing of them, and its labels can be arbitrary.
bool strays_from_votes(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  std::vector<std::uint32_t> counts(votes.classes());
  double support = 0;
  double most_support = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(votes.on(item).size() + counts.size());
    if (votes.gold(item) != kNoClass) continue;
    std::ranges::fill(counts, 0);
    for (const Vote& vote : votes.on(item)) ++counts[vote.label];
    support += counts[posterior.verdict(item).label];
    most_support += std::ranges::max(counts);
  }
  return support < kLeastSupport * most_support;
}

// With two classes and nothing known, swapping them leaves the objective as it is, and the descent
// does cross over. Of the two images, this keeps the one that most votes agree with.
void side_with_votes(const Votes& votes, Fit& fit, Runtime& runtime) {
  auto swapped = realigned(votes, fit, runtime);
  if (!swapped) return;
  std::move(*swapped).write(fit.parameters);
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    std::ranges::reverse(fit.posterior.row(item));
  }
}

Fit solve(MinimaxObjective& objective, const Votes& votes, const Options& options,
          Runtime& runtime) {
  std::vector<double> x;
  assign_zeros(x, objective.variables(), runtime);
  const std::vector<float> scale = objective.scale();
  const auto descend = [&](Truth truth, const LbfgsSettings& settings) {
    const auto function = [&](std::span<const double> at, std::span<double> gradient) {
      return objective.evaluate(at, truth, gradient);
    };
    return minimise(function, x, scale, settings, runtime);
  };
  const double tol = options.real("tol") * static_cast<double>(votes.size());
  descend(Truth::vote_shares, {kOpeningRounds, tol});
  const LbfgsResult result = descend(Truth::latent, {options.integer("max_iter"), tol});

  runtime.poll();
  Fit fit;
  fit.posterior = Posterior::dense(votes.items(), votes.classes());
  fit.objective = objective.evaluate(x, Truth::latent, {}, &fit.posterior);
  fit.log_likelihood = objective.log_likelihood();
  fit.iterations = result.iterations;
  fit.converged = result.converged;
  return fit;
}

}  // namespace

Fit fit_minimax(MinimaxScale scale, const Problem& problem, Runtime& runtime) {
  const MinimaxTerms terms = terms_for(scale, problem.votes, problem.options);
  MinimaxObjective objective(problem.votes, terms, nullptr, runtime);
  Fit fit = solve(objective, problem.votes, problem.options, runtime);
  if (is_flat(problem.votes, fit.posterior, runtime)) {
    // Without parameters, new votes are labelled by their shares too.
    fit.posterior = vote_shares(
        problem.votes, Posterior::dense(problem.votes.items(), problem.votes.classes()), runtime);
    fit.notes.push_back(concat(
        "the penalty left every class about equally likely, so these are the vote shares; try ",
        terms.centered ? "" : "form=centered or ", "a lower gamma"));
    return fit;
  }
  objective.model().write(fit.parameters);
  if (problem.votes.classes() == 2 && !has_anchors(problem)) {
    side_with_votes(problem.votes, fit, runtime);
  }
  if (!terms.centered && strays_from_votes(problem.votes, fit.posterior, runtime)) {
    fit.notes.emplace_back(
        "these labels overrule many majorities, which form=published does wrongly when workers "
        "have few votes; try form=centered");
  }
  fit.parameters.set_shared(kItemPenaltyBlock, {terms.item_penalty});
  return fit;
}

Posterior predict_minimax(MinimaxScale scale, const Votes& votes, const Parameters& parameters,
                          const Options& options, Runtime& runtime) {
  const MinimaxTerms terms{
      .ordinal = scale == MinimaxScale::ordinal,
      .item_penalty = std::max(parameters.shared(kItemPenaltyBlock, 1)[0], kLeastItemPenalty)};
  const auto known = ConfusionModel::read(parameters, votes);
  MinimaxObjective objective(votes, terms, &known, runtime);
  return solve(objective, votes, options, runtime).posterior;
}

double minimax_memory(MinimaxScale scale, const Shape& shape) {
  const double block = ScoreMatrix::parameters(shape.classes, scale == MinimaxScale::ordinal);
  const double cells =
      shape.classes * static_cast<double>(quad::padded(static_cast<std::size_t>(shape.classes)));
  return lbfgs_bytes((shape.items + shape.workers) * block) + shape.posterior_bytes() +
         shape.confusion_bytes() + (8 * shape.workers * cells) +
         ItemSweep::bytes(shape.votes, shape.workers * cells, cells) +
         ItemSweep::bytes(shape.votes, 4 * cells, cells);
}

}  // namespace crowd
