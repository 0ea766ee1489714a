#include "core/kinds/classes/methods/dawid_skene/em.h"

#include <cmath>

#include "core/kinds/classes/methods/dawid_skene/uncontested.h"
#include "core/math/log_sum.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// Turns counts into `model`, and returns the log-prior of the result.
double maximise(const ConfusionModel& counts, const EmSettings& settings, ConfusionModel& model,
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
  for (std::size_t at = 0, row = 0; at < counts.confusion.size(); at += classes, ++row) {
    runtime.poll(1);
    estimate(&counts.confusion[at], settings.history.empty() ? nullptr : &settings.history[at],
             &model.confusion[at]);
  }
  return (settings.smoothing * log_probabilities.total()) + log_history;
}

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

EmSettings em_settings(const Problem& problem) {
  const Options& options = problem.options;
  return {.smoothing = options.real("smoothing"),
          .learn_prior = options.text("class_prior") != "uniform",
          .max_iter = options.integer("max_iter"),
          .tol = options.real("tol"),
          .history = problem.history};
}

std::optional<ConfusionModel> warm_model(const Problem& problem) {
  if (problem.warm_start == nullptr) return std::nullopt;
  return ConfusionModel::read(problem.warm_start->parameters, problem.votes);
}

Fit fit_em(const Votes& votes, const EmSettings& settings, std::optional<ConfusionModel> start,
           Runtime& runtime) {
  Expectation expectation(votes, settings.lone_votes, runtime);
  ConfusionModel counts;
  if (start) {
    expectation.run(*start, &counts, nullptr);
  } else {
    counts = expectation.count_vote_shares();
  }
  ConfusionModel model = std::move(start).value_or(ConfusionModel{});

  Fit fit;
  fit.converged = false;
  fit.posterior = Posterior::dense(votes.items(), votes.classes());
  double objective = -HUGE_VAL;
  // Only the last round stores its posterior, so convergence is followed by one more round.
  for (bool last = false; !last;) {
    last = ++fit.iterations == settings.max_iter || fit.converged;
    runtime.progress(static_cast<double>(fit.iterations), static_cast<double>(settings.max_iter));
    const double log_prior = maximise(counts, settings, model, runtime);
    fit.log_likelihood = expectation.run(model, &counts, last ? &fit.posterior : nullptr);
    const double previous = std::exchange(objective, *fit.log_likelihood + log_prior);
    const double gain = std::abs(objective - previous) / static_cast<double>(votes.size());
    fit.converged = fit.converged || gain < settings.tol;
  }
  fit.objective = objective;

  if (settings.lone_votes == LoneVotes::left_out) {
    std::vector<double> records = worker_records(votes, counts, settings.history, runtime);
    uphold_uncontested(votes, records, fit.posterior, runtime);
    fit.parameters.set_per_worker(kRecordBlock, model.prior.size() * model.prior.size(),
                                  std::move(records));
    *fit.log_likelihood += lone_log_likelihood(votes, model, runtime);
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
    uphold_uncontested(votes, parameters.per_worker(kRecordBlock, votes.workers(), cells),
                       posterior, context);
  }
  return posterior;
}

}  // namespace crowd
