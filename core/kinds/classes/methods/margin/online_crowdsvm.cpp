// CrowdSVM on one mini-batch of items at a time. The counts of the earlier batches are the next
// one's prior counts, and their weights its prior mean. At the end every item is labelled from the
// final state.
//
// Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015, give the batch method;
// this streaming form of it is ours.
//
// A warm start continues the stream with the items that are new or changed. The counts are rebuilt
// from the other items, so that no vote counts twice and edits are taken back. Weights cannot be.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/methods/margin/crowdsvm.h"
#include "core/kinds/classes/methods/margin/tuning.h"

namespace crowd::online_crowdsvm_method {
namespace {

constexpr std::array kOptions = {
    integer_option("batch_size", "100", 1, kLargestCount, "The items in one mini-batch"),
    kCostOption,
    kMarginOption,
    kPriorVarianceOption,
    smoothing_option("1"),
    class_prior_option("uniform"),
    kTuneOption,
    integer_option("max_iter", "20", 1, kLargestCount, "The most rounds to run on one mini-batch"),
    relabel_tol_option("1e-4"),
};

// Per worker: the sum of their counts.
constexpr std::string_view kCountedBlock = "counted";

// The model's best class, but with one more pseudo-vote on each diagonal and ties going to more
// votes. An empty state thus starts as plain voting; without this, small batches go astray.
std::vector<ClassId> first_labels(const Votes& batch, const LabelCounts& counts,
                                  const JointModel& model, Runtime& runtime) {
  const std::size_t classes = batch.classes();
  std::vector<ClassId> labels(batch.items());
  ManyScores weighted(batch.classes());
  std::vector<double> scores(classes);
  std::vector<std::uint32_t> supporters(classes);
  for (ItemId item = 0; item < batch.items(); ++item) {
    weighted.tally(batch.on(item), model.weights());
    for (ClassId k = 0; k < classes; ++k) {
      scores[k] = -model.hinge().loss(weighted.lead(k));
      supporters[k] = 0;
    }
    for (const auto [worker, given] : batch.on(item)) {
      ++supporters[given];
      for (ClassId k = 0; k < classes; ++k) {
        const std::size_t row = (worker * classes) + k;
        const double count = counts.row(row)[given] + counts.smoothing() + (k == given ? 1 : 0);
        const double total = counts.total(row) + (batch.classes() * counts.smoothing()) + 1;
        scores[k] += std::log(std::max(count / total, kLeastProbability));
      }
      runtime.poll(classes);
    }
    const double enough = std::ranges::max(scores) - kRelabelGain;
    ClassId best = kNoClass;
    for (ClassId k = 0; k < classes; ++k) {
      if (scores[k] >= enough && (best == kNoClass || supporters[k] > supporters[best])) best = k;
    }
    labels[item] = batch.gold(item) != kNoClass ? batch.gold(item) : best;
  }
  return labels;
}

std::vector<double> counted_by_worker(const Votes& votes, const LabelCounts& counts) {
  std::vector<double> totals(votes.workers());
  for (std::size_t row = 0; row < totals.size() * votes.classes(); ++row) {
    totals[row / votes.classes()] += counts.total(row);
  }
  return totals;
}

// Given that no item is new: whether no vote was deleted either.
bool counts_the_same_votes(const Parameters& earlier, const Votes& votes,
                           const LabelCounts& counts) {
  return std::ranges::equal(
      earlier.per_worker(kCountedBlock, votes.workers(), 1), counted_by_worker(votes, counts),
      [](double before, double now) { return std::abs(before - now) < 1e-6; });
}

Fit fit_once(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  CrowdSvmSettings settings = CrowdSvmSettings::read(problem.options);
  settings.limit.shows_progress = false;
  LabelCounts counts(problem, context);
  JointModel model(votes, settings.svm.hinge, context);
  std::ranges::copy(warm_weights(problem), model.weights().begin());
  const std::vector<ClassId> settled = settled_labels(problem);
  counts.add(votes, settled, context);
  std::vector<ItemId> stream;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (settled[item] == kNoClass) stream.push_back(item);
  }

  Fit result;
  if (stream.empty() && counts_the_same_votes(problem.warm_start->parameters, votes, counts)) {
    result.parameters = problem.warm_start->parameters;
    result.posterior = predict_joint(votes, result.parameters, problem.options, context);
    return result;
  }
  // Items are in the order of their keys, which may well follow their classes.
  Random(settings.svm.seed).shuffle(std::span(stream));
  const auto batch_size = static_cast<std::size_t>(problem.options.integer("batch_size"));
  for (std::size_t done = 0; done < stream.size(); done += batch_size) {
    context.progress(static_cast<double>(done), static_cast<double>(stream.size()));
    const auto items = std::span(stream).subspan(done, std::min(batch_size, stream.size() - done));
    std::ranges::sort(items, [&](ItemId left, ItemId right) {
      context.poll(1);
      return left < right;
    });
    const Votes batch = votes.subset(items);
    std::vector<ClassId> labels = first_labels(batch, counts, model, context);
    counts.add(batch, labels, context);
    const Fit rounds = run_crowdsvm_rounds(batch, labels, settings, counts, model, context);
    result.iterations = std::max(result.iterations, rounds.iterations);
    result.converged = result.converged && rounds.converged;
  }
  counts.update(model, context);
  result.posterior = model.posterior(votes, context);
  result.parameters = joint_parameters(counts.estimate(context), model.weights(), model.hinge());
  result.parameters.set_per_worker(kCountedBlock, 1, counted_by_worker(votes, counts), {0});
  return result;
}

Fit fit(const Problem& problem, Context& context) {
  return fit_tuned(fit_once, crowdsvm_memory, problem, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "online_crowdsvm",
    .description = "CrowdSVM in mini-batches; a stored model learns from new items only",
    .citation = "After Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kStreaming,
    .fit = fit,
    .memory = crowdsvm_memory,
    .predict = predict_joint,
    .evidence = joint_evidence,
};

}  // namespace crowd::online_crowdsvm_method
