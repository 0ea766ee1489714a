#include "core/model/margin/joint_model.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/model/fallbacks.h"
#include "core/model/margin/item_runs.h"

namespace crowd {
namespace {

double safe_log(double probability) { return std::log(std::max(probability, kLeastProbability)); }

}  // namespace

JointModel::JointModel(const Votes& votes, Hinge hinge)
    : classes_(votes.classes()),
      hinge_(hinge),
      weights_(votes.workers()),
      log_prior_(classes_),
      logs_(std::size_t{votes.workers()} * classes_ * classes_) {}

JointModel JointModel::read(const Parameters& parameters, const Votes& votes, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const auto confusion = parameters.per_worker(kConfusionBlock, votes.workers(), classes * classes);
  JointModel model(votes, Hinge::read(parameters));
  std::ranges::copy(parameters.per_worker(kWeightBlock, votes.workers(), 1),
                    model.weights_.begin());
  model.set_prior(parameters.shared(kClassPriorBlock, classes));
  Pacer pacer(runtime);
  for (std::size_t row = 0; row < votes.workers() * classes; ++row) {
    model.set_row(row, confusion.subspan(row * classes, classes));
    pacer.spend(classes);
  }
  return model;
}

void JointModel::set_prior(std::span<const double> probabilities) {
  std::ranges::transform(probabilities, log_prior_.begin(), safe_log);
}

void JointModel::set_row(std::size_t row, std::span<const double> probabilities) {
  const std::size_t classes = classes_;
  const std::size_t truth = row % classes;
  double* const column = &logs_[((row - truth) * classes) + truth];
  double logarithm = 0;
  for (std::size_t given = 0; given < classes; ++given) {
    // Most cells of a large matrix hold the smoothing alone.
    if (given == 0 || probabilities[given] != probabilities[given - 1]) {
      logarithm = safe_log(probabilities[given]);
    }
    column[given * classes] = logarithm;
  }
}

std::size_t JointModel::relabel(const Votes& votes, std::span<ClassId> labels,
                                Runtime& runtime) const {
  std::atomic<std::size_t> total = 0;
  ItemRuns(votes, classes_).for_each(runtime, [&](std::size_t /*run*/, ItemId begin, ItemId end) {
    Scorer score(*this);
    std::size_t changed = 0;
    for (ItemId item = begin; item < end; ++item) {
      if (votes.gold(item) != kNoClass) continue;
      const auto scores = score(votes.on(item));
      double top = scores[0];
      for (const double value : scores) top = std::max(top, value);
      if (top <= scores[labels[item]] + kRelabelGain) continue;
      labels[item] = static_cast<ClassId>(std::ranges::max_element(scores) - scores.begin());
      ++changed;
    }
    total += changed;
  });
  return total;
}

Posterior JointModel::posterior(const Votes& votes, Runtime& runtime) const {
  Posterior posterior = Posterior::dense(votes.items(), classes_);
  ItemRuns(votes, classes_).for_each(runtime, [&](std::size_t /*run*/, ItemId begin, ItemId end) {
    Scorer score(*this);
    for (ItemId item = begin; item < end; ++item) {
      const auto scores = score(votes.on(item));
      add_scaled(scores, 1 / exponentiate(scores), posterior.row(item));
    }
  });
  posterior.pin_gold(votes);
  return posterior;
}

Parameters joint_parameters(ConfusionModel confusion, std::span<const double> weights,
                            Hinge hinge) {
  Parameters parameters;
  std::move(confusion).write(parameters);
  parameters.set_per_worker(kWeightBlock, 1, {weights.begin(), weights.end()});
  hinge.write(parameters);
  return parameters;
}

Posterior predict_joint(const Votes& votes, const Parameters& parameters,
                        const Options& /*options*/, Context& context) {
  return JointModel::read(parameters, votes, context).posterior(votes, context);
}

// The hinge is no sum over votes. Its part of the log-odds is shared out in proportion to what each
// vote adds to the weighted lead of the chosen class over the rival, so that the evidence still
// sums to the log-odds, apart from the class prior.
void joint_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                    std::span<double> out) {
  fallback_evidence(votes, fit, contest, out);
  const auto weights = fit.parameters.per_worker(kWeightBlock, votes.workers(), 1);
  const Hinge hinge = Hinge::read(fit.parameters);
  ClassScores scores(votes.classes());
  scores.tally(votes.on(contest.item), weights);
  const double difference = scores[contest.chosen] - scores[contest.rival];
  if (difference == 0) return;
  const double slope =
      (hinge.loss(scores.lead(contest.rival)) - hinge.loss(scores.lead(contest.chosen))) /
      difference;
  double* evidence = out.data();
  for (const auto [worker, label] : votes.on(contest.item)) {
    if (label == contest.chosen) *evidence += slope * weights[worker];
    if (label == contest.rival) *evidence -= slope * weights[worker];
    ++evidence;
  }
}

}  // namespace crowd
