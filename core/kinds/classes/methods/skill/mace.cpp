// Multi-annotator competence estimation. On each item a worker either knows the answer, with a
// probability that is their competence, or guesses from a distribution of their own. Classes are
// equally likely. Variational Bayes, with a Beta prior on the competence and a Dirichlet prior on
// the guesses, raises the evidence lower bound.
//
// Hovy, Berg-Kirkpatrick, Vaswani and Hovy, Learning Whom to Trust with MACE, NAACL 2013.
//
// Departures: the first start is not random, but even odds of knowing and even guesses; it is the
// only one unless `starts` asks for more. Rounds go on until the bound settles.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/random.h"
#include "core/engine/item_pass.h"
#include "core/engine/large_arrays.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/math/special.h"

namespace crowd::mace_method {
namespace {

constexpr std::array kOptions = {
    real_option("prior_knowing", "0.5", 1e-3, 1e9,
                "Pseudo-votes on which a worker knew the answer"),
    real_option("prior_guessing", "0.5", 1e-3, 1e9, "Pseudo-votes on which a worker guessed"),
    real_option("smoothing", "10", 1e-3, 1e9,
                "Pseudo-votes for each label that a worker may guess"),
    integer_option("starts", "1", 1, 1000, "Starts, random after the first; the best bound wins"),
    max_iter_option("500"),
    tol_option("1e-6", "Stop when a round raises the objective by less than this per vote"),
};

// Per worker and label: log(1 + P(knows) / P(guesses this label)), the weight of such a vote.
constexpr std::string_view kVoteWeightBlock = "vote_weight";

// What stays the same from start to start. Tables have a cell for each worker and label.
class Mace {
 public:
  Mace(const Problem& problem, Runtime& runtime)
      : problem_(problem),
        runtime_(runtime),
        knowing_(problem.options.real("prior_knowing")),
        guessing_(problem.options.real("prior_guessing")),
        smoothing_(problem.options.real("smoothing")),
        sweep_(votes_.starts(), (votes_.workers() * classes_) + 1, 1, runtime) {
    assign_zeros(given_, votes_.workers() * classes_, runtime);
    for (std::size_t at = 0; at < votes_.size(); ++at) {
      runtime.poll(1);
      ++given_[cell_of(votes_.all()[at])];
    }
  }

  // The weights if each worker's competence is draw() and their guesses are even.
  template <class Draw>
  std::vector<double> starting_weights(const Draw& draw) const {
    std::vector<double> weights;
    weights.reserve(given_.size());
    for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
      runtime_.poll(16 * classes_);
      const double competence = draw();
      weights.insert(weights.end(), classes_,
                     std::log1p(votes_.classes() * competence / (1 - competence)));
    }
    return weights;
  }

  Fit fit_from(std::vector<double> weights) {
    Fit fit;
    std::vector<double> competence(votes_.workers());
    raise_objective(round_limit(problem_.options), problem_.votes.size(), runtime_, fit, [&] {
      const auto right = count_right_votes(weights);
      double bound = right.back();
      for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
        runtime_.poll(64 * classes_);
        bound += update_worker(worker, right, weights, competence[worker]);
      }
      return bound;
    });
    fit.parameters.set_per_worker(kVoteWeightBlock, classes_, std::move(weights));
    fit.parameters.set_per_worker(kWeightBlock, 1, std::move(competence));
    return fit;
  }

 private:
  std::size_t cell_of(const Vote& vote) const { return (vote.worker * classes_) + vote.label; }

  // The expected right votes of each cell, and last the items' evidence.
  std::span<const double> count_right_votes(std::span<const double> weights) {
    return sweep_.run([&](ItemId begin, ItemId end, double* right) {
      ItemBelief belief(prior_);
      LogSum evidence;
      for (ItemId item = begin; item < end; ++item) {
        belief.infer(votes_, item, [&](const Vote& vote) { return weights[cell_of(vote)]; });
        belief.add_evidence_to(evidence);
        for (const Vote& vote : votes_.on(item)) {
          right[cell_of(vote)] += belief.probability(vote.label);
        }
      }
      right[given_.size()] += evidence.total();
    });
  }

  // Returns the worker's part of the bound: the marginal probability of their counts, less the
  // log-odds of knowing that the items' evidence took for granted.
  double update_worker(WorkerId worker, std::span<const double> right, std::span<double> weights,
                       double& competence) const {
    const auto row = weights.subspan(worker * classes_, classes_);
    double log_marginal = 0;
    double known = 0;
    double guessed = 0;
    double assumed = 0;
    for (std::size_t label = 0, cell = worker * classes_; label < classes_; ++label, ++cell) {
      double known_here = 0;
      if (given_[cell] > 0) {
        const double known_if_right = std::max(-std::expm1(-row[label]), kLeastProbability);
        known_here = right[cell] * known_if_right;
        assumed += known_here * (row[label] + std::log(known_if_right));
      }
      row[label] = std::max(0.0, given_[cell] - known_here);  // The guesses, until below.
      log_marginal += rising_label_(row[label]);
      known += known_here;
      guessed += row[label];
    }
    const double log_odds = digamma(knowing_ + known) - digamma(guessing_ + guessed) +
                            digamma((votes_.classes() * smoothing_) + guessed);
    const auto weight_after = [&](double count) {
      const double odds = log_odds - digamma(smoothing_ + count);
      return std::max(odds, 0.0) + std::log1p(std::exp(-std::abs(odds)));
    };
    const double never_guessed = weight_after(0);
    for (double& cell : row) cell = cell > 0 ? weight_after(cell) : never_guessed;
    competence = (knowing_ + known) / (knowing_ + known + guessing_ + guessed);

    log_marginal += rising_knowing_(known) + rising_guessing_(guessed);
    return log_marginal - rising_labels_(guessed) - rising_votes_(known + guessed) - assumed;
  }

  const Problem& problem_;
  Runtime& runtime_;
  const Votes& votes_ = problem_.votes;
  std::size_t classes_ = votes_.classes();
  std::vector<double> prior_ = uniform_prior(votes_);
  double knowing_;
  double guessing_;
  double smoothing_;
  LogRising rising_label_{smoothing_};
  LogRising rising_labels_{votes_.classes() * smoothing_};
  LogRising rising_knowing_{knowing_};
  LogRising rising_guessing_{guessing_};
  LogRising rising_votes_{knowing_ + guessing_};
  std::vector<std::uint32_t> given_;
  ItemSweep sweep_;
};

auto stored_weights(const Votes& votes, const Parameters& parameters) {
  const std::size_t classes = votes.classes();
  const auto weights = parameters.per_worker(kVoteWeightBlock, votes.workers(), classes);
  return [=](const Vote& vote) { return weights[(vote.worker * classes) + vote.label]; };
}

Posterior predict(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                  Context& context) {
  const auto weight = stored_weights(votes, parameters);
  return posterior_of_beliefs(
      votes, uniform_prior(votes), 1, context,
      [&](ItemBelief& belief, ItemId item) { belief.infer(votes, item, weight); });
}

Fit best_of_starts(Mace& mace, const Problem& problem) {
  if (problem.warm_start != nullptr) {
    const auto weights = problem.warm_start->parameters.per_worker(
        kVoteWeightBlock, problem.votes.workers(), problem.votes.classes());
    return mace.fit_from({weights.begin(), weights.end()});
  }
  Fit best = mace.fit_from(mace.starting_weights([] { return 0.5; }));
  Random random(problem.options.integer("seed"));
  for (std::int64_t start = 1; start < problem.options.integer("starts"); ++start) {
    Fit other =
        mace.fit_from(mace.starting_weights([&] { return 0.05 + (0.9 * random.uniform()); }));
    if (other.objective > best.objective) best = std::move(other);
  }
  return best;
}

Fit fit(const Problem& problem, Context& context) {
  Mace mace(problem, context);
  Fit best = best_of_starts(mace, problem);
  best.posterior = predict(problem.votes, best.parameters, {}, context);
  return best;
}

void evidence(const Votes& votes, const Fit& fit, const Contest& contest, std::span<double> out) {
  weigh_votes(votes, contest, out, stored_weights(votes, fit.parameters));
}

double memory(const Shape& shape) {
  const double cells = shape.workers * shape.classes;
  return linear_memory(shape) + (20 * cells) + ItemSweep::bytes(shape.votes, cells, 1);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "mace",
    .description = "Each worker either knows the answer or guesses in their own way",
    .citation = "Hovy, Berg-Kirkpatrick, Vaswani and Hovy 2013",
    .options = kOptions,
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = memory,
    .predict = predict,
    .evidence = evidence,
};

}  // namespace crowd::mace_method
