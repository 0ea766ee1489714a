// Message passing for two classes, with votes of +1 and -1. An item tells each of its workers the
// weighted sum of the other votes; a worker's weight on an item is how well their other votes agree
// with what they were told. An item's label is the sign of its weighted sum.
//
// Karger, Oh and Shah, Budget-Optimal Task Allocation for Reliable Crowdsourcing Systems,
// Operations Research 62, 2014.
//
// Departures: a worker's weight is a mean over their items, not a sum. That changes nothing when
// all have as many, as the paper assumes, and otherwise keeps the busiest from deciding everything.
// The weights start at 1, not at random, and are scaled so that a vote's is 1 on average. Each gets
// a little extra, so that plain voting decides where the messages die out, as they do without
// cycles or in the smaller of two separate crowds. The last sum uses each worker's whole weight,
// under the sign that makes the crowd better than chance.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/engine/item_pass.h"
#include "core/engine/large_arrays.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd::kos_method {
namespace {

constexpr std::array kOptions = {
    max_iter_option("500"),
    tol_option("1e-5", "Stop when no worker's weight moves by this much"),
};

constexpr double kExtraWeight = 1e-4;

double sign_of(ClassId label) { return (2.0 * label) - 1; }

class Messages {
 public:
  Messages(const Votes& votes, Runtime& runtime)
      : votes_(votes),
        vote_counts_(votes.count_by_worker()),
        sweep_(votes.starts(), votes.workers(), 1, runtime),
        weights_(votes.workers(), 1) {
    assign_zeros(support_, votes.size(), runtime);
  }

  // Returns the largest change in a weight.
  double pass() {
    const auto totals = sweep_.run([&](ItemId begin, ItemId end, double* sums) {
      for (ItemId item = begin; item < end; ++item) visit(item, sums);
    });
    double size = 0;
    for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
      size += std::abs(totals[worker]);
    }
    // Messages that cancel but for rounding must not be blown up again.
    const double mean = size / static_cast<double>(votes_.size());
    scale_ = mean > 1e-9 ? 1 / mean : 0;
    double change = 0;
    for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
      const double weight = (totals[worker] * scale_of(worker)) + kExtraWeight;
      change = std::max(change, std::abs(weight - std::exchange(weights_[worker], weight)));
    }
    return change;
  }

  // Without gold the messages hold under either sign, and may change it in every pass. This takes
  // the one under which the crowd is better than chance.
  std::vector<double> weights() && {
    const double total =
        std::inner_product(weights_.begin(), weights_.end(), vote_counts_.begin(), 0.0);
    if (total < 0 && !votes_.has_gold()) {
      for (double& weight : weights_) weight = -weight;
    }
    return std::move(weights_);
  }

 private:
  double scale_of(WorkerId worker) const { return scale_ / std::max(vote_counts_[worker], 1U); }

  void visit(ItemId item, double* sums) {
    const auto on_item = votes_.on(item);
    double* const support = &support_[votes_.starts()[item]];
    double sum = 0;
    double size = 0;
    for (std::size_t at = 0; at < on_item.size(); ++at) {
      const WorkerId worker = on_item[at].worker;
      const double weight = weights_[worker] - (support[at] * scale_of(worker));
      support[at] = weight;
      sum += sign_of(on_item[at].label) * weight;
      size += std::abs(weight);
    }
    // A pin speaks as loudly as if all the item's votes had agreed on it.
    const ClassId gold = votes_.gold(item);
    if (gold != kNoClass) sum = sign_of(gold) * std::max(size, 1.0);
    for (std::size_t at = 0; at < on_item.size(); ++at) {
      support[at] = (sign_of(on_item[at].label) * sum) - (gold == kNoClass ? support[at] : 0);
      sums[on_item[at].worker] += support[at];
    }
  }

  const Votes& votes_;
  std::vector<std::uint32_t> vote_counts_;
  ItemSweep sweep_;
  std::vector<double> support_;  // Per vote: the item's message to the worker, times the vote.
  std::vector<double> weights_;
  double scale_ = 0;
};

Fit fit(const Problem& problem, Context& context) {
  Messages messages(problem.votes, context);
  Fit result;
  run_rounds(round_limit(problem.options), context, result,
             [&](double tol) { return messages.pass() < tol; });
  std::vector<double> weights = std::move(messages).weights();
  result.posterior = weighted_vote_softmax(problem.votes, weights, context);
  result.parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
  return result;
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "kos",
    .description = "Message passing between items and workers, for two classes",
    .citation = "Karger, Oh and Shah 2014",
    .options = kOptions,
    .capabilities = {.needs_two_classes = true},
    .fit = fit,
    .memory = linear_memory,
};

}  // namespace crowd::kos_method
