// Minimax conditional entropy. Workers and items both have a matrix of scores.
// Worker j gives item i of class c the label k with
// probability softmax_k(worker_j[c, k] + item_i[c, k]). The fit maximises the likelihood of the
// votes less a squared penalty on the scores: the dual of regularised minimax conditional entropy.
//
// Zhou, Platt, Basu and Mao, Learning from the Wisdom of Crowds by Minimax Entropy, 2012; in the
// form of Zhou, Liu, Platt and Meek, Aggregating Ordinal Labels from Crowds by Minimax Conditional
// Entropy, 2014.
//
// Departures: L-BFGS moves all parameters together, where the authors alternate. Unless
// form=published, one learned number on every worker's diagonal makes the penalty shrink workers
// towards the crowd's skill instead of towards guessing, and the class prior is learned when one
// label has over 60% of the votes.
//
// ordinal_minimax_entropy, from the 2014 paper, is for grades, and defaults to form=published. A
// worker or an item has four parameters for each threshold between neighbouring classes, one for
// each side on which the truth and the vote may fall. A score is their sum over the thresholds, so
// near misses share their evidence.

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/engine/large_arrays.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/methods/minimax/minimax_objective.h"
#include "core/kinds/classes/methods/minimax/score_matrix.h"
#include "core/kinds/classes/model/voting.h"
#include "core/math/lbfgs.h"
#include "core/port/simd.h"

namespace crowd {
namespace {

constexpr std::array<OptionSpec, 4> minimax_options(std::string_view default_form) {
  return {choice_option("form", default_form, "centered|published",
                        "Shrink workers towards the crowd's skill, or towards random guessing"),
          real_option("gamma", "0.25", 1e-6, 1e6,
                      "Strength of the penalties on the workers' and the items' parameters"),
          max_iter_option("500"),
          tol_option("1e-7",
                     "Stop after three rounds that each lower the objective by less than this "
                     "per vote")};
}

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

MinimaxTerms terms_for(bool ordinal, const Votes& votes, const Options& options) {
  const bool centered = options.text("form") == "centered";
  const double commonest = std::ranges::max(votes.count_by_class());
  const auto active_workers = static_cast<double>(
      std::ranges::count_if(votes.count_by_worker(), [](auto count) { return count > 0; }));
  const double worker_penalty = options.real("gamma") * votes.classes() * votes.classes();
  return {.ordinal = ordinal,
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
// does cross over. Of the two solutions, this keeps the one that most votes agree with.
void orient_by_votes(const Votes& votes, Fit& fit, Runtime& runtime) {
  auto swapped = match_classes(votes, fit, runtime);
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

// Gives the vote shares and a note if the penalty outweighs the votes, as it does for very few.
template <bool Ordinal>
Fit fit_minimax(const Problem& problem, Context& context) {
  const MinimaxTerms terms = terms_for(Ordinal, problem.votes, problem.options);
  MinimaxObjective objective(problem.votes, terms, nullptr, context);
  Fit fit = solve(objective, problem.votes, problem.options, context);
  if (is_flat(problem.votes, fit.posterior, context)) {
    // Without parameters, new votes are labelled by their shares too.
    fit.posterior = vote_shares(
        problem.votes, Posterior::dense(problem.votes.items(), problem.votes.classes()), context);
    fit.notes.push_back(concat(
        "the penalty left every class about equally likely, so these are the vote shares; try ",
        terms.centered ? "" : "form=centered or ", "a lower gamma"));
    return fit;
  }
  objective.model().write(fit.parameters);
  if (problem.votes.classes() == 2 && !has_known_answers(problem)) {
    orient_by_votes(problem.votes, fit, context);
  }
  if (!terms.centered && strays_from_votes(problem.votes, fit.posterior, context)) {
    fit.notes.emplace_back(
        "these labels overrule many majorities, which form=published does wrongly when workers "
        "have few votes; try form=centered");
  }
  fit.parameters.set_shared(kItemPenaltyBlock, {terms.item_penalty});
  return fit;
}

// Keeps the stored workers and prior, and fits the parameters of each item.
template <bool Ordinal>
Posterior predict_minimax(const Votes& votes, const Parameters& parameters, const Options& options,
                          Context& context) {
  const MinimaxTerms terms{
      .ordinal = Ordinal,
      .item_penalty = std::max(parameters.shared(kItemPenaltyBlock, 1)[0], kLeastItemPenalty)};
  const auto known = ConfusionModel::read(parameters, votes);
  MinimaxObjective objective(votes, terms, &known, context);
  return solve(objective, votes, options, context).posterior;
}

template <bool Ordinal>
double minimax_memory(const Shape& shape) {
  const double block = ScoreMatrix::parameters(shape.classes, Ordinal);
  const double cells =
      shape.classes * static_cast<double>(padded_to_4(static_cast<std::size_t>(shape.classes)));
  return lbfgs_bytes((shape.items + shape.workers) * block) + shape.posterior_bytes() +
         shape.confusion_bytes() + (8 * shape.workers * cells) +
         ItemSweep::bytes(shape.votes, shape.workers * cells, cells) +
         ItemSweep::bytes(shape.votes, 4 * cells, cells);
}

}  // namespace

namespace minimax_entropy_method {

constexpr auto kOptions = minimax_options("centered");

extern constinit const Estimator estimator{
    .name = "minimax_entropy",
    .description = "A confusion matrix per worker and per item, so that hard items count for less",
    .citation = "Zhou, Platt, Basu and Mao 2012; Zhou, Liu, Platt and Meek 2014",
    .options = kOptions,
    .capabilities = {.relabel_tolerance = 0.02},
    .fit = fit_minimax<false>,
    .memory = minimax_memory<false>,
    .predict = predict_minimax<false>,
};

}  // namespace minimax_entropy_method

namespace ordinal_minimax_entropy_method {

constexpr auto kOptions = minimax_options("published");

extern constinit const Estimator estimator{
    .name = "ordinal_minimax_entropy",
    .description = "Minimax entropy for ordered classes, such as grades or ratings",
    .citation = "Zhou, Liu, Platt and Meek 2014",
    .options = kOptions,
    .capabilities = {.needs_ordered_classes = true, .relabel_tolerance = 0.02},
    .fit = fit_minimax<true>,
    .memory = minimax_memory<true>,
    .predict = predict_minimax<true>,
};

}  // namespace ordinal_minimax_entropy_method

}  // namespace crowd
