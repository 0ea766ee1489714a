// The Bayesian form of CrowdSVM. It samples confusion matrices, weights w and labels y from
//
//   Dirichlet(rows; smoothing) Normal(w; 0, prior_variance)
//       prod_i P(votes on i | y_i) exp(-2 c max(0, margin - lead of y_i in the weighted vote)).
//
// Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015, section 5.
//
// Departures: labels are drawn with the augmenting variables integrated out, and the result is the
// mean of their conditional probabilities rather than their most frequent draw. The paper's draw of
// w is exact for two classes only; sampler=slice is exact for any number. With two classes, the
// chain is kept on the votes' side of the posterior's symmetry.

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "core/kinds/classes/methods/dawid_skene/em_start.h"
#include "core/kinds/classes/methods/margin/augmented_sampler.h"
#include "core/kinds/classes/methods/margin/label_counts.h"
#include "core/kinds/classes/methods/margin/labelling.h"
#include "core/kinds/classes/methods/margin/slice_sampler.h"
#include "core/kinds/classes/methods/margin/tuning.h"
#include "core/math/probability.h"

namespace crowd::gibbs_crowdsvm_method {
namespace {

constexpr std::array kOptions = {
    kCostOption,
    kMarginOption,
    kPriorVarianceOption,
    smoothing_option("1"),
    class_prior_option("uniform"),
    integer_option("samples", "40", 1, kLargestCount, "The sweeps that are averaged"),
    integer_option("burn_in", "10", 0, kLargestCount, "The sweeps before those"),
    choice_option("sampler", "augmented", "augmented|slice",
                  "How weights are drawn: augmented is the paper's way, exact for two classes "
                  "only; slice is exact, and slower"),
    kTuneOption,
};

constexpr std::size_t kCellsPerTask = 1 << 15;

template <class WeightSampler>
double memory(const Shape& shape) {
  return joint_memory(shape) + WeightSampler::memory(shape);
}

struct Schedule {
  std::int64_t burn_in;
  std::int64_t samples;

  // max_iter, if it is given, scales both.
  static Schedule read(const Options& options) {
    const Schedule asked{options.integer("burn_in"), options.integer("samples")};
    if (!options.has("max_iter")) return asked;
    const std::int64_t total = asked.burn_in + asked.samples;
    const bool exactly = options.has("tol") && options.real("tol") == 0;
    const std::int64_t limit = options.integer("max_iter");
    const std::int64_t sweeps = exactly ? limit : std::min(limit, total);
    const std::int64_t dropped = asked.burn_in * sweeps / total;
    return {dropped, sweeps - dropped};
  }
};

// Draws from Dirichlet(counts + smoothing).
void draw_dirichlet(std::span<const double> counts, double smoothing, Random& random,
                    std::span<double> draw) {
  std::ranges::transform(counts, draw.begin(), [&](double count) {
    return count + smoothing > 0 ? random.gamma(count + smoothing) : 0;
  });
  normalise(draw);
}

void draw_confusion(const Votes& votes, const LabelCounts& counts, JointModel& model,
                    Random& random, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  std::vector prior(classes, 1.0 / votes.classes());
  if (counts.learns_prior()) {
    draw_dirichlet(counts.by_class(), counts.smoothing(), random, prior);
  }
  model.set_prior(prior);
  const std::uint64_t seed = random();
  const auto draw_rows = [&](std::size_t begin, std::size_t end) {
    Random stream(seed, begin);
    std::vector<double> draw(classes);
    for (std::size_t row = begin; row < end; ++row) {
      draw_dirichlet(counts.row(row), counts.smoothing(), stream, draw);
      model.set_row(row, draw);
    }
  };
  runtime.parallel_chunks(votes.workers() * classes, 1 + (kCellsPerTask / classes), draw_rows);
}

// With two classes and nothing known, swapping the labels and negating the weights leaves the
// density as it is, and a chain on few votes does cross over. Of the two images, this keeps the one
// that most votes agree with.
void side_with_votes(const Votes& votes, std::span<ClassId> labels, std::span<double> weights,
                     Runtime& runtime) {
  std::size_t agreeing = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    agreeing += std::ranges::count(votes.on(item), labels[item], &Vote::label);
  }
  if (2 * agreeing >= votes.size()) return;
  for (ClassId& label : labels) label = 1 - label;
  for (double& weight : weights) weight = -weight;
}

template <class WeightSampler>
Fit run_chain(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const Schedule schedule = Schedule::read(problem.options);
  MarginSettings settings = MarginSettings::read(problem.options);
  settings.hinge.c *= 2;
  // Not from a warm start, which would save no sweep and let each update wander further.
  std::vector<ClassId> labels = majority_labels(votes, context);
  std::vector<ClassId> counted = labels;
  LabelCounts counts(problem, context);
  counts.add(votes, counted, context);
  JointModel model(votes, settings.hinge, context);
  if constexpr (std::is_same_v<WeightSampler, SliceSampler>) {
    // Drawn one at a time from 0, the first weights can trap the chain in a poor mode.
    std::ranges::fill(model.weights(), std::sqrt(settings.prior_variance));
  }
  WeightSampler weight_sampler(votes, settings, context);
  Random random(settings.seed);
  const bool is_symmetric = votes.classes() == 2 && !has_anchors(problem);

  Fit result;
  result.iterations = schedule.burn_in + schedule.samples;
  result.posterior = Posterior::dense(votes.items(), votes.classes());
  ConfusionModel mean_confusion;
  std::vector<double> mean_weights(votes.workers());
  for (std::int64_t sweep = 0; sweep < result.iterations; ++sweep) {
    context.progress(static_cast<double>(sweep), static_cast<double>(result.iterations));
    const double share = sweep < schedule.burn_in ? 0 : 1 / static_cast<double>(schedule.samples);
    draw_confusion(votes, counts, model, random, context);
    weight_sampler.draw(labels, model.weights(), random);
    model.draw_labels(votes, random(), labels, share, result.posterior, context);
    if (is_symmetric) side_with_votes(votes, labels, model.weights(), context);
    counts.move(votes, counted, labels, context);
    counted = labels;
    if (share == 0) continue;
    add_scaled(model.weights(), share, mean_weights);
    counts.add_estimate(share, mean_confusion, context);
  }
  result.posterior.pin_gold(votes);
  result.parameters = joint_parameters(std::move(mean_confusion), mean_weights, settings.hinge);
  return result;
}

template <class WeightSampler>
Fit fit_with(const Problem& problem, Context& context) {
  return fit_tuned(run_chain<WeightSampler>, memory<WeightSampler>, problem, context);
}

Fit fit(const Problem& problem, Context& context) {
  if (problem.options.text("sampler") != "slice")
    return fit_with<AugmentedSampler>(problem, context);
  context.require_memory(memory<SliceSampler>(shape_of(problem.votes)), "sampler=slice");
  return fit_with<SliceSampler>(problem, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "gibbs_crowdsvm",
    .description = "Bayesian CrowdSVM, averaged over a Gibbs sampler's draws",
    .citation = "Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true, .relabel_tolerance = 0.05},
    .incremental = &kSameOptions,
    .fit = fit,
    .memory = memory<AugmentedSampler>,
    .predict = predict_joint,
    .evidence = joint_evidence,
};

}  // namespace crowd::gibbs_crowdsvm_method
