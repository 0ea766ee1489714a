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
#include <utility>

#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/methods/margin/augmented_sampler.h"
#include "core/kinds/classes/methods/margin/label_counts.h"
#include "core/kinds/classes/methods/margin/labelling.h"
#include "core/kinds/classes/methods/margin/tuning.h"
#include "core/kinds/classes/model/worker_index.h"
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

// A Gibbs step for the same density as AugmentedSampler's, exact for any number of classes. It
// draws one weight after another by slice sampling with stepping out (Neal 2003).
class SliceSampler {
 public:
  SliceSampler(Votes votes, const MarginSettings& settings, Runtime& runtime)
      : votes_(std::move(votes)),
        settings_(settings),
        runtime_(runtime),
        index_(votes_, runtime),
        scores_(std::size_t{votes_.items()} * votes_.classes()),
        repeats_(votes_.classes()) {}

  static double memory(const Shape& shape) { return shape.posterior_bytes() + (56 * shape.votes); }

  void draw(std::span<const ClassId> labels, std::span<double> weights, Random& random) {
    for (ItemId item = 0; item < votes_.items(); ++item) {
      const auto scores = scores_of(item);
      std::ranges::fill(scores, 0.0);
      for (const auto [worker, label] : votes_.on(item)) scores[label] += weights[worker];
      runtime_.poll(votes_.on(item).size() + scores.size());
    }
    for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
      const auto answers = index_.of(worker);
      lines_.clear();
      for (std::size_t first = 0, end = 0; first < answers.size(); first = end) {
        while (end < answers.size() && answers[end].item == answers[first].item) ++end;
        add_lines(answers.subspan(first, end - first), labels[answers[first].item]);
      }
      const double change = draw_change(weights[worker], random);
      weights[worker] += change;
      for (const auto [item, label] : answers) {
        scores_of(item)[label] += change;
        runtime_.poll(1);
      }
    }
  }

 private:
  static constexpr std::uint32_t kMostWidths = 32;

  // An item's shortfall from the margin is the highest of a few lines in the change of one weight.
  struct Line {
    double intercept;
    double slope;
    bool ends_item;
  };

  std::span<double> scores_of(ItemId item) {
    return std::span(scores_).subspan(std::size_t{item} * votes_.classes(), votes_.classes());
  }

  // For one worker's answers to one item: a line per rival that they chose, and one for all others.
  void add_lines(std::span<const WorkerIndex::Answer> answers, ClassId label) {
    const auto scores = scores_of(answers.front().item);
    for (const auto& answer : answers) ++repeats_[answer.label];
    const double own_repeats = std::exchange(repeats_[label], 0.0);
    const double offset = settings_.hinge.margin - scores[label];
    double best_other = -HUGE_VAL;
    for (ClassId rival = 0; rival < scores.size(); ++rival) {
      if (repeats_[rival] > 0) {
        lines_.push_back({offset + scores[rival], repeats_[rival] - own_repeats, false});
        repeats_[rival] = 0;
      } else if (rival != label) {
        best_other = std::max(best_other, scores[rival]);
      }
    }
    if (best_other > -HUGE_VAL) lines_.push_back({offset + best_other, -own_repeats, false});
    lines_.back().ends_item = true;
    runtime_.poll(scores.size() + answers.size());
  }

  double log_density(double weight, double change) {
    runtime_.poll(1 + lines_.size());
    double shortfalls = 0;
    double shortfall = 0;
    for (const Line& line : lines_) {
      shortfall = std::max(shortfall, line.intercept + (line.slope * change));
      if (line.ends_item) shortfalls += std::exchange(shortfall, 0.0);
    }
    return (-(weight + change) * (weight + change) / (2 * settings_.prior_variance)) -
           (settings_.hinge.c * shortfalls);
  }

  double draw_change(double weight, Random& random) {
    const double level = log_density(weight, 0) + std::log(1 - random.uniform());
    const auto inside = [&](double change) { return log_density(weight, change) >= level; };
    const double width = std::sqrt(settings_.prior_variance);
    double low = -width * random.uniform();
    double high = low + width;
    std::uint32_t steps_down = random.below(kMostWidths);
    std::uint32_t steps_up = kMostWidths - 1 - steps_down;
    for (; steps_down > 0 && inside(low); --steps_down) low -= width;
    for (; steps_up > 0 && inside(high); --steps_up) high += width;
    // The interval closes in on 0, which is inside.
    for (;;) {
      const double change = low + ((high - low) * random.uniform());
      if (inside(change) || weight + change == weight) return change;
      (change < 0 ? low : high) = change;
    }
  }

  Votes votes_;
  MarginSettings settings_;
  Runtime& runtime_;
  WorkerIndex index_;
  std::vector<double> scores_;   // The weighted vote, per item and class.
  std::vector<double> repeats_;  // Per class: one worker's votes for it on one item.
  std::vector<Line> lines_;
};

// With two classes and nothing known, swapping the labels and negating the weights leaves the
// density as it is, and a chain on few votes does cross over. Of the two solutions, this keeps the
// one that most votes agree with.
void orient_by_votes(const Votes& votes, std::span<ClassId> labels, std::span<double> weights,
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
  const bool is_symmetric = votes.classes() == 2 && !has_known_answers(problem);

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
    if (is_symmetric) orient_by_votes(votes, labels, model.weights(), context);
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
