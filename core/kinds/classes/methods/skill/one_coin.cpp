// The one-coin model: a worker is right with one probability p, whatever the class, and spreads
// their errors evenly. A vote then has the weight log((classes - 1) p / (1 - p)). EM maximises the
// likelihood of the votes.
//
// Dawid and Skene 1979, in the form of Zhang, Chen, Zhou and Jordan, Spectral Methods Meet EM,
// JMLR 17, 2016.
//
// Departure: counts are smoothed (smoothing=0 gives the maximum-likelihood estimates).

#include <algorithm>
#include <array>
#include <cmath>

#include "core/engine/item_pass.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/math/probability.h"

namespace crowd::one_coin_method {
namespace {

constexpr std::array kOptions = {
    real_option("smoothing", "0.1", 0, 1e9,
                "Pseudo-votes added to a worker's right and wrong votes"),
    class_prior_option("learned"),
    max_iter_option("1000"),
    kEmTolOption,
};

constexpr double kLeastShare = 1e-12;

// A pass sums the right votes of each worker, then the items of each class, then these.
enum Total : std::uint8_t { kUnnamedScale, kEvidence, kTotals };

class OneCoin {
 public:
  OneCoin(const Votes& votes, const EmSettings& settings, Runtime& runtime)
      : votes_(votes),
        settings_(settings),
        runtime_(runtime),
        vote_counts_(votes.count_by_worker()),
        sweep_(votes.starts(), totals_ + kTotals, 1, runtime),
        weights_(votes.workers()),
        prior_(uniform_prior(votes)) {}

  void count_vote_shares() {
    sums_ = sweep_.run([&](ItemId begin, ItemId end, double* sums) {
      ItemTally tally(votes_.classes());
      for (ItemId item = begin; item < end; ++item) {
        const double share = 1 / static_cast<double>(votes_.on(item).size());
        tally.count(votes_, item, [&](const Vote& /*vote*/) { return share; });
        const ClassId gold = votes_.gold(item);
        for (const ClassId label : tally.named()) {
          if (gold != kNoClass) tally[label] = label == gold ? 1 : 0;
          sums[votes_.workers() + label] += tally[label];
        }
        for (const Vote& vote : votes_.on(item)) sums[vote.worker] += tally[vote.label];
      }
    });
  }

  void resume(const Parameters& parameters) {
    std::ranges::copy(parameters.per_worker(kWeightBlock, votes_.workers(), 1), weights_.begin());
    prior_ = read_prior(parameters, votes_);
    expect();
  }

  // Returns the log-likelihood.
  double expect() {
    sums_ = sweep_.run([&](ItemId begin, ItemId end, double* sums) {
      ItemBelief belief(prior_);
      LogSum evidence;
      double unnamed_scale = 0;
      for (ItemId item = begin; item < end; ++item) {
        belief.infer(votes_, item, [&](const Vote& vote) { return weights_[vote.worker]; });
        belief.add_evidence_to(evidence);
        for (const Vote& vote : votes_.on(item)) {
          sums[vote.worker] += belief.probability(vote.label);
        }
        // maximise() credits every class as if it were unnamed, so take that back here.
        unnamed_scale += belief.unnamed_scale();
        for (const ClassId label : belief.named()) {
          sums[votes_.workers() + label] +=
              belief.probability(label) - (prior_[label] * belief.unnamed_scale());
        }
      }
      sums[totals_ + kUnnamedScale] += unnamed_scale;
      sums[totals_ + kEvidence] += evidence.total();
    });
    return log_all_wrong_ + sums_[totals_ + kEvidence];
  }

  // Returns the smoothing's log-prior.
  double maximise() {
    const double smoothing = settings_.smoothing;
    const double log_rivals = std::log(votes_.classes() - 1.0);
    double log_probabilities = 0;
    log_all_wrong_ = 0;
    for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
      runtime_.poll(1);
      const double count = vote_counts_[worker];
      const double accuracy =
          count > 0 ? (sums_[worker] + smoothing) / (count + (2 * smoothing)) : 0.5;
      const double log_right = std::log(std::max(accuracy, kLeastShare));
      const double log_wrong = std::log(std::max(1 - accuracy, kLeastShare));
      weights_[worker] = log_right - log_wrong + log_rivals;
      log_all_wrong_ += count * (log_wrong - log_rivals);
      log_probabilities += log_right + log_wrong;
    }
    if (settings_.learn_prior) {
      for (ClassId k = 0; k < votes_.classes(); ++k) {
        const double items =
            sums_[votes_.workers() + k] + (prior_[k] * sums_[totals_ + kUnnamedScale]);
        prior_[k] = std::max(items + smoothing, kLeastShare * votes_.items());
      }
      normalise(prior_);
      for (const double share : prior_) log_probabilities += std::log(share);
    }
    return smoothing * log_probabilities;
  }

  void write(Parameters& parameters) && {
    parameters.set_per_worker(kWeightBlock, 1, std::move(weights_));
    parameters.set_shared(kClassPriorBlock, std::move(prior_));
  }

  static std::vector<double> read_prior(const Parameters& parameters, const Votes& votes) {
    std::vector<double> prior(votes.classes());
    std::ranges::transform(parameters.shared(kClassPriorBlock, prior.size()), prior.begin(),
                           [](double share) { return std::clamp(share, kLeastShare, 1.0); });
    normalise(prior);
    return prior;
  }

 private:
  const Votes& votes_;
  const EmSettings& settings_;
  Runtime& runtime_;
  std::size_t totals_ = std::size_t{votes_.workers()} + votes_.classes();
  std::vector<std::uint32_t> vote_counts_;
  ItemSweep sweep_;
  std::span<const double> sums_;
  std::vector<double> weights_;
  std::vector<double> prior_;
  double log_all_wrong_ = 0;
};

Posterior predict(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                  Context& context) {
  const auto weights = parameters.per_worker(kWeightBlock, votes.workers(), 1);
  return posterior_of_beliefs(
      votes, OneCoin::read_prior(parameters, votes), 1, context,
      [&](ItemBelief& belief, ItemId item) {
        belief.infer(votes, item, [&](const Vote& vote) { return weights[vote.worker]; });
      });
}

Fit fit(const Problem& problem, Context& context) {
  const EmSettings settings = em_settings(problem);
  OneCoin model(problem.votes, settings, context);
  if (problem.warm_start != nullptr) {
    model.resume(problem.warm_start->parameters);
  } else {
    model.count_vote_shares();
  }
  Fit result;
  raise_objective(round_limit(problem.options), problem.votes.size(), context, result, [&] {
    const double log_prior = model.maximise();
    result.log_likelihood = model.expect();
    return *result.log_likelihood + log_prior;
  });
  std::move(model).write(result.parameters);
  result.posterior = predict(problem.votes, result.parameters, {}, context);
  return result;
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "one_coin",
    .description = "One accuracy per worker, fitted by EM",
    .citation = "Dawid and Skene 1979; Zhang, Chen, Zhou and Jordan 2016",
    .options = kOptions,
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = linear_memory,
    .predict = predict,
};

}  // namespace crowd::one_coin_method
