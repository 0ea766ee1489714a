// Dawid and Skene's model. An item has class c with probability p[c]. Worker j gives an item of
// class c the label k with probability pi[j][c][k], independently of the other votes. EM maximises
// the likelihood of the votes. It starts with T[i][c] = the share of item i's votes for class c,
// and repeats two steps:
//
//   M step   pi[j][c][k]  ~  smoothing + sum of T[i][c] over the items i that j gave the label k
//            p[c]         ~  smoothing + sum of T[i][c] over all items
//   E step   T[i][c]      ~  p[c] * product of pi[j][c][k] over the votes (j, k) on item i
//
// where ~ means "scaled to sum to 1". A pinned item has T = 1 for its gold class, and a history
// adds to the M step's counts. The E step and the sums of T are one vectorised pass, in
// model/expectation.cpp.
//
// Dawid and Skene, Maximum Likelihood Estimation of Observer Error-Rates Using the EM Algorithm,
// Applied Statistics 28, 1979.
//
// Departures: counts are smoothed (smoothing=0 gives the paper's estimates), and an item with a
// single vote is labelled from that worker's record on other items (uncontested.cpp) instead of
// taking part in EM.
//
// dawid_skene_prior is the baseline "DS+Prior" of Tian and Zhu, Max-Margin Majority Voting for
// Learning from Crowds, 2015: a flat Dirichlet prior on every row of pi, and equally likely
// classes. Departure: its M step takes the posterior mean, since under this prior the mode is plain
// EM's.

#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"

#include <array>
#include <cmath>

#include "core/engine/rounds.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/math/log_sum.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::string_view kRecordBlock = "record";  // Per worker: see worker_records.

// The M step: turns expected counts into `model`. Returns the log-prior of the result.
double m_step(const ConfusionModel& counts, const EmSettings& settings, ConfusionModel& model,
              Runtime& runtime) {
  const std::size_t classes = counts.prior.size();
  LogSum log_probabilities;
  double log_history = 0;
  const auto estimate = [&](const double* count, const double* history, double* out) {
    for (std::size_t k = 0; k < classes; ++k) {
      out[k] = count[k] + settings.smoothing + (history != nullptr ? history[k] : 0);
    }
    normalise({out, classes});
    for (std::size_t k = 0; k < classes; ++k) {
      const double probability = std::max(out[k], kLeastProbability);
      log_probabilities.add(probability);
      if (history != nullptr && history[k] > 0) log_history += history[k] * std::log(probability);
    }
  };
  model.prior.assign(classes, 1 / static_cast<double>(classes));
  if (settings.learn_prior) estimate(counts.prior.data(), nullptr, model.prior.data());
  model.confusion.resize(counts.confusion.size());
  for (std::size_t at = 0; at < counts.confusion.size(); at += classes) {
    runtime.poll(classes);
    estimate(&counts.confusion[at], settings.history.empty() ? nullptr : &settings.history[at],
             &model.confusion[at]);
  }
  return (settings.smoothing * log_probabilities.total()) + log_history;
}

// The E step leaves out the unpinned items with one vote. This is their part of the log-likelihood.
double lone_log_likelihood(const Votes& votes, const ConfusionModel& model, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  LogSum log_likelihood;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (votes.on(item).size() != 1 || votes.gold(item) != kNoClass) continue;
    const auto [worker, label] = votes.on(item).front();
    double chance = kLeastProbability;
    for (std::size_t k = 0; k < classes; ++k) {
      chance += model.prior[k] * model.confusion[(((worker * classes) + k) * classes) + label];
    }
    log_likelihood.add(chance);
  }
  return log_likelihood.total();
}

}  // namespace

Fit fit_em(const Votes& votes, const EmSettings& settings, std::optional<ConfusionModel> start,
           Runtime& runtime) {
  Expectation e_step(votes, settings.lone_votes, runtime);
  ConfusionModel counts;
  if (start) {
    e_step.run(*start, &counts, nullptr);
  } else {
    counts = e_step.count_vote_shares();
  }
  ConfusionModel model = std::move(start).value_or(ConfusionModel{});

  Fit fit;
  fit.posterior = Posterior::dense(votes.items(), votes.classes());
  bool settled = false;
  run_rounds({settings.max_iter, settings.tol}, runtime, fit, [&](double tol) {
    // Only the last round stores its posterior, so one more round follows convergence.
    const bool last = settled || fit.iterations + 1 == settings.max_iter;
    const double log_prior = m_step(counts, settings, model, runtime);
    fit.log_likelihood = e_step.run(model, &counts, last ? &fit.posterior : nullptr);
    const double previous = fit.objective.value_or(-HUGE_VAL);
    fit.objective = *fit.log_likelihood + log_prior;
    settled =
        settled || std::abs(*fit.objective - previous) / static_cast<double>(votes.size()) < tol;
    return settled && last;
  });

  if (settings.lone_votes == LoneVotes::left_out) {
    std::vector<double> records = worker_records(votes, counts, settings.history, runtime);
    label_uncontested(votes, records, fit.posterior, runtime);
    fit.parameters.set_per_worker(kRecordBlock, model.prior.size() * model.prior.size(),
                                  std::move(records));
    fit.log_likelihood =
        fit.log_likelihood.value_or(0) + lone_log_likelihood(votes, model, runtime);
  }
  std::move(model).write(fit.parameters);
  return fit;
}

Posterior predict_em(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                     Context& context) {
  const auto model = ConfusionModel::read(parameters, votes);
  Posterior posterior = bayes_posterior(votes, model, context);
  if (parameters.has(kRecordBlock)) {
    const std::size_t cells = model.prior.size() * model.prior.size();
    label_uncontested(votes, parameters.per_worker(kRecordBlock, votes.workers(), cells), posterior,
                      context);
  }
  return posterior;
}

EmSettings em_settings(const Problem& problem, LoneVotes lone_votes) {
  const Options& options = problem.options;
  return {.smoothing = options.real("smoothing"),
          .learn_prior = options.text("class_prior") != "uniform",
          .max_iter = options.integer("max_iter"),
          .tol = options.real("tol"),
          .lone_votes = lone_votes,
          .history = problem.history};
}

std::optional<ConfusionModel> warm_model(const Problem& problem) {
  if (problem.warm_start == nullptr) return std::nullopt;
  return ConfusionModel::read(problem.warm_start->parameters, problem.votes);
}

namespace dawid_skene_method {

constexpr std::array kOptions = {
    smoothing_option("0.1"),
    class_prior_option("learned"),
    choice_option("init", "vote", "vote|spectral|random",
                  "Where EM starts: the vote shares, the spectral estimate or random matrices"),
    max_iter_option("1000"),
    kEmTolOption,
};

static Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const EmSettings settings = em_settings(problem, LoneVotes::left_out);
  const std::string_view init = problem.options.text("init");
  if (init == "vote" || problem.warm_start != nullptr) {
    return fit_em(votes, settings, warm_model(problem), context);
  }
  if (init == "spectral") {
    Problem without_init = problem;
    without_init.options.erase("init");
    return context.fit("spectral_em", std::move(without_init));
  }
  const Shape shape = shape_of(votes);
  context.require_memory(fallback_memory(shape) + (2 * shape.confusion_bytes()),
                         "EM from a random start");
  return fit_em_matched(problem, settings,
                        random_model(votes, problem.options.integer("seed"), context), context);
}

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

}  // namespace dawid_skene_method

namespace dawid_skene_prior_method {

constexpr std::array kOptions = {smoothing_option("1"), class_prior_option("uniform"),
                                 max_iter_option("100"), kEmTolOption};

static Fit fit(const Problem& problem, Context& context) {
  return fit_em(problem.votes, em_settings(problem), warm_model(problem), context);
}

extern constinit const Estimator estimator{
    .name = "dawid_skene_prior",
    .description = "Dawid-Skene with stronger smoothing and equally likely classes",
    .citation = "Dawid and Skene 1979; Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
};

}  // namespace dawid_skene_prior_method

}  // namespace crowd
