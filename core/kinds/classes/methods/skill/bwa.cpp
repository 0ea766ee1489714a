// Bayesian weighted average. Each class is its own yes-or-no problem, in which an item has a real
// value z, a vote is z plus Gaussian noise, and each worker's precision has a Gamma prior whose
// mean comes from how often the votes disagree. EM finds the most probable z; the largest wins.
//
// Li, Rubinstein and Cohn, Truth Inference at Scale: A Bayesian Model for Adjudicating Highly
// Redundant Crowd Annotations, WWW 2019.
//
// Departure: an item's values are scaled to sum to 1, to serve as its probabilities.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/engine/item_pass.h"
#include "core/engine/large_arrays.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/voting.h"
#include "core/math/probability.h"

namespace crowd::bwa_method {
namespace {

constexpr std::array kOptions = {
    real_option("prior_votes", "15", 1e-3, 1e9, "Pseudo-votes that make each worker average"),
    max_iter_option("500"),
    tol_option("1e-4", "Stop when no item's value moves by this much"),
};

constexpr std::string_view kPrecisionBlock = "precision";  // Per worker: one per class.
constexpr std::string_view kMeanBlock = "mean";            // Shared: each class's mean value.

// The sums of a pass have a row of classes for each worker (squared errors), then these rows.
enum Extra : std::uint8_t { kValues, kVariances, kMoved, kExtraRows };

std::size_t extra_row(const Votes& votes, Extra row) {
  return (std::size_t{votes.workers()} + row) * votes.classes();
}

struct Model {
  std::span<const double> precision;
  std::span<const double> mean;

  static Model read(const Parameters& parameters, const Votes& votes) {
    return {parameters.per_worker(kPrecisionBlock, votes.workers(), votes.classes()),
            parameters.shared(kMeanBlock, votes.classes())};
  }

  // The weighted average of the item's votes and, with weight 1, the mean. `total` is scratch.
  void average(std::span<const Vote> votes, std::span<double> total, std::span<double> z) const {
    const std::size_t classes = mean.size();
    for (std::size_t k = 0; k < classes; ++k) {
      total[k] = 1;
      z[k] = mean[k];
    }
    for (const auto [worker, label] : votes) {
      const double* const row = &precision[worker * classes];
      for (std::size_t k = 0; k < classes; ++k) total[k] += row[k];
      z[label] += row[label];
    }
    for (std::size_t k = 0; k < classes; ++k) z[k] /= total[k];
  }
};

// Updates the unpinned `values` if there is a model, and sums what the next model needs.
std::span<const double> pass(const Votes& votes, const Model* model, double tol, Posterior& values,
                             ItemSweep& sweep) {
  const std::size_t classes = votes.classes();
  return sweep.run([&](ItemId begin, ItemId end, double* sums) {
    std::vector<double> total(classes);
    std::vector<double> fresh(classes);
    std::size_t moved = 0;
    for (ItemId item = begin; item < end; ++item) {
      const auto z = values.row(item);
      const auto on_item = votes.on(item);
      if (model != nullptr && votes.gold(item) == kNoClass) {
        model->average(on_item, total, fresh);
        for (std::size_t k = 0; k < classes; ++k) {
          moved += std::abs(fresh[k] - z[k]) >= tol ? 1 : 0;
          z[k] = fresh[k];
        }
      }
      for (const auto [worker, label] : on_item) {
        double* const errors = sums + (worker * classes);
        for (std::size_t k = 0; k < classes; ++k) errors[k] += z[k] * z[k];
        errors[label] += 1 - (2 * z[label]);
      }
      for (std::size_t k = 0; k < classes; ++k) {
        sums[extra_row(votes, kValues) + k] += z[k];
        sums[extra_row(votes, kVariances) + k] +=
            static_cast<double>(on_item.size()) * z[k] * (1 - z[k]);
      }
    }
    sums[extra_row(votes, kMoved)] += static_cast<double>(moved);
  });
}

Posterior predict(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                  Context& context) {
  const Model model = Model::read(parameters, votes);
  Posterior posterior = Posterior::dense(votes.items(), votes.classes());
  for_item_ranges(votes.starts(), votes.classes(), context, [&](ItemId begin, ItemId end) {
    std::vector<double> total(votes.classes());
    for (ItemId item = begin; item < end; ++item) {
      model.average(votes.on(item), total, posterior.row(item));
      normalise(posterior.row(item));
    }
  });
  return posterior;
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const std::size_t classes = votes.classes();
  const double prior_votes = problem.options.real("prior_votes");
  const auto vote_counts = votes.count_by_worker();

  Posterior values = vote_shares(votes, Posterior::dense(votes.items(), classes), context);
  ItemSweep sweep(votes.starts(), extra_row(votes, kExtraRows), classes, context);
  auto sums = pass(votes, nullptr, 0, values, sweep);
  // Votes that never disagree would otherwise get an infinite precision.
  std::vector<double> prior_error(classes);
  for (std::size_t k = 0; k < classes; ++k) {
    const double variance =
        sums[extra_row(votes, kVariances) + k] / static_cast<double>(votes.size());
    prior_error[k] = prior_votes * 4 * (1 - (1.0 / votes.classes())) * std::max(variance, 1e-9);
  }

  if (problem.warm_start != nullptr) {
    const Model earlier = Model::read(problem.warm_start->parameters, votes);
    sums = pass(votes, &earlier, 0, values, sweep);
  }

  Fit fit;
  std::vector<double> precision;
  assign_zeros(precision, votes.workers() * classes, context);
  std::vector<double> mean(classes);
  const Model model{precision, mean};
  run_rounds(round_limit(problem.options), context, fit, [&](double tol) {
    for (std::size_t worker = 0, at = 0; worker < votes.workers(); ++worker) {
      context.poll(16 * classes);
      for (std::size_t k = 0; k < classes; ++k, ++at) {
        precision[at] =
            (prior_votes + vote_counts[worker]) / (prior_error[k] + std::max(sums[at], 0.0));
      }
    }
    for (std::size_t k = 0; k < classes; ++k) {
      mean[k] = sums[extra_row(votes, kValues) + k] / votes.items();
    }
    sums = pass(votes, &model, tol, values, sweep);
    return sums[extra_row(votes, kMoved)] == 0;
  });
  for_item_ranges(votes.starts(), classes, context, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) normalise(values.row(item));
  });
  fit.posterior = std::move(values);

  // One score per worker: the precision of the error variance averaged over the classes.
  std::vector<double> weights(votes.workers());
  for (std::size_t at = 0; at < precision.size(); ++at) {
    context.poll(1);
    weights[at / classes] += 1 / precision[at];
  }
  for (double& weight : weights) weight = votes.classes() / weight;
  fit.parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
  fit.parameters.set_per_worker(kPrecisionBlock, classes, std::move(precision));
  fit.parameters.set_shared(kMeanBlock, std::move(mean));
  return fit;
}

// A vote's share in the value of the class that it names.
void evidence(const Votes& votes, const Fit& fit, const Contest& contest, std::span<double> out) {
  const Model model = Model::read(fit.parameters, votes);
  const auto precision = [&](const Vote& vote, ClassId k) {
    return model.precision[(vote.worker * model.mean.size()) + k];
  };
  double chosen_total = 1;
  double rival_total = 1;
  for (const Vote& vote : votes.on(contest.item)) {
    chosen_total += precision(vote, contest.chosen);
    rival_total += precision(vote, contest.rival);
  }
  std::ranges::transform(votes.on(contest.item), out.begin(), [&](const Vote& vote) {
    if (vote.label == contest.chosen) return precision(vote, vote.label) / chosen_total;
    return vote.label == contest.rival ? -precision(vote, vote.label) / rival_total : 0;
  });
}

double memory(const Shape& shape) {
  const double cells = (shape.workers + double{kExtraRows}) * shape.classes;
  return shape.posterior_bytes() + (8 * cells) + (12 * shape.workers) +
         ItemSweep::bytes(shape.votes, cells, shape.classes);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "bwa",
    .description =
        "A weighted average of the votes, with a Bayesian precision per worker and class",
    .citation = "Li, Rubinstein and Cohn 2019 (WWW)",
    .options = kOptions,
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = memory,
    .predict = predict,
    .evidence = evidence,
};

}  // namespace crowd::bwa_method
