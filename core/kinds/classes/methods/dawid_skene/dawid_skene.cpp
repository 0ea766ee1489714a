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

constexpr double kLeastTotal = 1e-300;  // Its inverse is finite.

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

template <std::size_t Classes>
[[gnu::always_inline]] inline void MStep::estimate_row(double* row, std::size_t step) {
  const std::size_t classes = Classes != 0 ? Classes : classes_;
  double smoothing = settings_.smoothing;
  double total = 0;
  for (std::size_t k = 0; k < classes; ++k) total += row[k * step] + smoothing;
  if (total < kLeastTotal) {  // Nothing was seen, so all are alike.
    smoothing = 1;
    total = static_cast<double>(classes);
  }
  const double scale = 1 / total;
  double product = 1;
  for (std::size_t k = 0; k < classes; ++k) {
    product *= std::max(row[k * step] = (row[k * step] + smoothing) * scale, kLeastProbability);
    if (k % 8 == 7) log_probabilities_.add(std::exchange(product, 1.0));
  }
  log_probabilities_.add(product);
}

void MStep::estimate_prior(std::span<double> counts) {
  if (settings_.learn_prior) {
    estimate_row<0>(counts.data(), 1);
  } else {
    std::ranges::fill(counts, 1 / static_cast<double>(classes_));
  }
}

void MStep::estimate_matrix(WorkerId worker, MatrixCells counts) {
  const auto for_each_past = [&](const auto& visit) {
    if (settings_.history.empty()) return;
    const double* past = &settings_.history[worker * classes_ * classes_];
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      for (std::size_t given = 0; given < classes_; ++given, ++past) {
        if (*past > 0)
          visit(counts.first[(truth * counts.truth_step) + (given * counts.given_step)], *past);
      }
    }
  };
  const auto estimate = [&]<std::size_t Classes>() {
    for (std::size_t truth = 0; truth < (Classes != 0 ? Classes : classes_); ++truth) {
      estimate_row<Classes>(counts.first + (truth * counts.truth_step), counts.given_step);
    }
  };
  for_each_past([](double& cell, double past) { cell += past; });
  classes_ == 4 ? estimate.operator()<4>() : estimate.operator()<0>();
  for_each_past([&](double cell, double past) { log_history_ += past * floored_log(cell); });
}

Fit fit_em(const Votes& votes, const EmSettings& settings, std::optional<ConfusionModel> start,
           Runtime& runtime) {
  Expectation e_step(votes, settings.lone_votes, runtime);
  e_step.start(start ? &*start : nullptr);
  start.reset();

  Fit fit;
  fit.posterior = Posterior::dense(votes.items(), votes.classes());
  bool settled = false;
  run_rounds({settings.max_iter, settings.tol}, runtime, fit, [&](double tol) {
    // Only the last round stores its posterior, so one more round follows convergence.
    const bool last = settled || fit.iterations + 1 == settings.max_iter;
    MStep m_step(settings, votes.classes());
    e_step.update(std::bind_front(&MStep::estimate_prior, &m_step),
                  std::bind_front(&MStep::estimate_matrix, &m_step));
    fit.log_likelihood = e_step.run_updated(last ? &fit.posterior : nullptr);
    const double previous = fit.objective.value_or(-HUGE_VAL);
    fit.objective = *fit.log_likelihood + m_step.log_prior();
    settled =
        settled || std::abs(*fit.objective - previous) / static_cast<double>(votes.size()) < tol;
    return settled && last;
  });

  auto [model, counts] = std::move(e_step).finish();
  if (settings.lone_votes == LoneVotes::left_out) {
    std::vector<double> records =
        worker_records(votes.classes(), std::move(counts.confusion),
                       find_contradicted(votes, runtime), settings.history, runtime);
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
