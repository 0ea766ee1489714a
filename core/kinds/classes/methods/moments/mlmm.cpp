// Maximum likelihood with moment matching. Dawid and Skene's model is fitted by minimising
// lambda * (moment discrepancy) - (smoothed log-likelihood), with L-BFGS from EM's solution.
//
// Kim, A Maximum-Likelihood and Moment-Matching Density Estimator for Crowd-Sourcing Label
// Prediction, Applied Intelligence 48, 2018.
//
// The objective is our reconstruction: only the paper's abstract, notes and appendix were available
// to us, and they give neither the norm, the optimiser nor lambda. Departure: the paper's moments
// are anchored on two workers and need every worker to label every item; ours cover each worker,
// pair and triple that share an item. Unless it is given, lambda is chosen by held-out likelihood.

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/methods/moments/mlmm_objective.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/math/lbfgs.h"

namespace crowd::mlmm_method {
namespace {

constexpr std::array kOptions = {
    real_option("lambda", "", 0, 1e6,
                "Weight of the moment discrepancy; by default chosen by held-out likelihood"),
    smoothing_option("0.1"),
    max_iter_option("200"),
    tol_option("1e-6",
               "Stop after three rounds that each lower the objective by less than this per vote, "
               "times 1 + lambda"),
};

constexpr std::string_view kLambdaBlock = "lambda";  // Shared; a warm start keeps it.
constexpr double kLargestLambda = kOptions.front().max;
constexpr std::array kLambdas = {0.0, 0.1, 0.3, 1.0, 3.0, 10.0};
constexpr std::uint32_t kFolds = 3;
constexpr std::uint32_t kMostMomentClasses = 64;  // The discrepancy costs classes^3 per worker.

// EM's solution for some votes, and the descents from there.
class Descent {
 public:
  Descent(const Votes& votes, const Problem& problem, std::optional<ConfusionModel> warm,
          Runtime& runtime)
      : runtime_(runtime),
        votes_(static_cast<double>(votes.size())),
        max_iter_(problem.options.integer("max_iter")),
        tol_(problem.options.real("tol")),
        objective_(votes, start_settings(problem), runtime) {
    const Fit em = fit_em(votes, start_settings(problem), std::move(warm), runtime);
    start_ = ConfusionModel::read(em.parameters, votes);
    at_start_ = {.value = -em.objective.value_or(0), .converged = em.converged};
  }

  const ConfusionModel& start() const { return start_; }
  double discrepancy_per_vote(const ConfusionModel& model) {
    return objective_.discrepancy(model) / votes_;
  }

  // The model lasts until the next call.
  std::pair<const ConfusionModel&, LbfgsResult> run(double lambda) {
    if (lambda == 0 && at_start_.converged && tol_ >= EmSettings().tol) return {start_, at_start_};
    std::vector<double> logits = objective_.logits_of(start_);
    const auto function = [&](std::span<const double> at, std::span<double> gradient) {
      return objective_.evaluate(at, lambda, gradient);
    };
    const LbfgsResult result = minimise(function, logits, objective_.scale(start_, lambda),
                                        {max_iter_, tol_ * votes_ * (1 + lambda)}, runtime_);
    return {objective_.model_at(logits), result};
  }

 private:
  static EmSettings start_settings(const Problem& problem) {
    return {.smoothing = problem.options.real("smoothing"), .history = problem.history};
  }

  Runtime& runtime_;
  double votes_;
  std::int64_t max_iter_;
  double tol_;
  MlmmObjective objective_;
  ConfusionModel start_;
  LbfgsResult at_start_;
};

double cross_validated_lambda(const Problem& problem, Runtime& runtime) {
  const Votes& votes = problem.votes;
  if (votes.items() < kFolds) return 0;
  std::vector<std::uint8_t> fold_of(votes.items());
  for (ItemId item = 0; item < votes.items(); ++item) fold_of[item] = item % kFolds;
  Random(problem.options.integer("seed")).shuffle<std::uint8_t>(fold_of);
  const auto part = [&](std::uint32_t fold, bool held_out) {
    std::vector<ItemId> items;
    for (ItemId item = 0; item < votes.items(); ++item) {
      runtime.poll(1);
      if ((fold_of[item] == fold) == held_out) items.push_back(item);
    }
    return votes.subset(items);
  };

  std::array<double, kLambdas.size()> scores{};
  for (std::uint32_t fold = 0; fold < kFolds; ++fold) {
    const Votes held_out = part(fold, true);
    Descent descent(part(fold, false), problem, std::nullopt, runtime);
    for (std::size_t k = 0; k < kLambdas.size(); ++k) {
      scores[k] += log_likelihood(held_out, descent.run(kLambdas[k]).first, runtime);
    }
  }
  return kLambdas[std::ranges::max_element(scores) - scores.begin()];
}

double choose_lambda(const Problem& problem, Runtime& runtime) {
  if (problem.options.has("lambda")) return problem.options.real("lambda");
  if (problem.warm_start == nullptr) return cross_validated_lambda(problem, runtime);
  return std::clamp(problem.warm_start->parameters.shared(kLambdaBlock, 1)[0], 0.0, kLargestLambda);
}

Fit fit_without_moments(const Problem& problem, Runtime& runtime) {
  const std::string limit =
      concat("the moment penalty takes at most ", kMostMomentClasses, " classes");
  if (problem.options.has("lambda") && problem.options.real("lambda") > 0) {
    throw Error(concat(limit, ", and there are ", problem.votes.classes(),
                       "; leave lambda out, or use method dawid_skene"),
                ErrorCode::over_limit);
  }
  Fit result = fit_em(problem.votes, em_settings(problem), warm_model(problem), runtime);
  result.objective = -result.objective.value_or(0);
  result.chosen.set("lambda", 0.0);
  result.notes.push_back(limit + ", so this is EM alone");
  return result;
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  if (votes.classes() > kMostMomentClasses) return fit_without_moments(problem, context);
  const double lambda = choose_lambda(problem, context);
  Descent descent(votes, problem, warm_model(problem), context);
  const auto [model, outcome] = descent.run(lambda);

  Fit result;
  result.posterior = Posterior::dense(votes.items(), votes.classes());
  result.log_likelihood =
      Expectation(votes, LoneVotes::counted, context).run(model, nullptr, &result.posterior);
  result.objective = outcome.value;
  result.iterations = outcome.iterations;
  result.converged = outcome.converged;
  result.chosen.set("lambda", lambda);
  result.notes.push_back(concat(
      "moment discrepancy ", format_fixed(descent.discrepancy_per_vote(model), 6), " per vote (",
      format_fixed(descent.discrepancy_per_vote(descent.start()), 6), " where EM stopped)"));
  ConfusionModel(model).write(result.parameters);
  result.parameters.set_shared(kLambdaBlock, {lambda});
  return result;
}

double memory(const Shape& shape) {
  if (shape.classes > kMostMomentClasses) return fallback_memory(shape);
  const double folds = (8 * shape.votes) + (16 * shape.items);
  return fallback_memory(shape) + (3 * shape.confusion_bytes()) + folds +
         MomentDiscrepancy::bytes(shape) + lbfgs_bytes(shape.confusion_bytes() / 8);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "mlmm",
    .description = "Dawid-Skene's likelihood, with a penalty for straying from the votes' moments",
    .citation = "Kim 2018 (the objective is a reconstruction)",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = memory,
};

}  // namespace crowd::mlmm_method
