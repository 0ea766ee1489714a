// Items, in order, take the worker with the highest gain who is under quota, or else the one least
// over it in proportion. A worker's quota is `spread` times the number of the batch's items that
// random assignment would give them, rounded up. Equal gains go to the less busy worker.
//
// Where weighing every worker for every item would take more than about a second, an item chooses
// among those free workers who gain most on an item without votes.

#include "core/kinds/classes/next/assignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/kinds/classes/next/gain.h"

namespace crowd {
namespace {

constexpr double kMostOperations = 5e8;
constexpr double kFewestCompared = 32;
constexpr double kGainTolerance = 1e-12;
constexpr std::uint32_t kNobody = ~std::uint32_t{0};

class Assignment {
 public:
  Assignment(const ItemBatch& batch, WorkerPool& pool, std::uint32_t classes, double spread,
             Runtime& runtime)
      : batch_(batch),
        pool_(pool),
        classes_(classes),
        cost_(classes > kMostMatrixClasses ? 128 : (classes + 4) * (classes + 4)),
        runtime_(runtime),
        loads_(pool.size()) {
    set_quotas(spread);
    if (!batch.lists_allowed()) rank_workers();
  }

  struct Choice {
    std::uint32_t worker = kNobody;
    double gain = 0;
  };

  // Call it for each item in turn.
  Choice choose(std::size_t item) {
    list_free(item);
    if (candidates_.empty()) list_least_over(item);
    if (candidates_.empty()) return {kNobody, gain(batch_.probabilities(item), pool_.new_worker())};
    Choice best;
    for (const std::uint32_t worker : candidates_) {
      const Choice choice{worker, gain(batch_.probabilities(item), pool_.confusion(worker))};
      if (best.worker == kNobody || is_better(choice, best)) best = choice;
    }
    if (++loads_[best.worker] == quotas_[best.worker] && !batch_.lists_allowed()) {
      free_.erase(std::find(free_.rbegin(), free_.rend(), best.worker).base() - 1);
    }
    return best;
  }

 private:
  double gain(std::span<const double> probabilities, std::span<const double> confusion) {
    runtime_.poll(cost_ + probabilities.size());
    return expected_gain(probabilities, confusion, classes_);
  }

  bool is_better(const Choice& one, const Choice& other) const {
    if (std::abs(one.gain - other.gain) > kGainTolerance) return one.gain > other.gain;
    const auto busyness = [&](std::uint32_t worker) {
      return std::tuple(loads_[worker], pool_.votes(worker), worker);
    };
    return busyness(one.worker) < busyness(other.worker);
  }

  void set_quotas(double spread) {
    std::vector<double> shares(pool_.size());
    double for_everyone = 0;
    for (std::size_t item = 0; item < batch_.size(); ++item) {
      const auto listed = batch_.workers(item);
      runtime_.poll(listed.size());
      const std::size_t allowed =
          batch_.lists_allowed() ? listed.size() : pool_.size() - listed.size();
      if (allowed == 0) continue;
      const double share = 1 / static_cast<double>(allowed);
      if (!batch_.lists_allowed()) for_everyone += share;
      for (const std::uint32_t worker : listed) {
        shares[worker] += batch_.lists_allowed() ? share : -share;
      }
    }
    for (const double share : shares) {
      // Rounding in the sum must not raise a whole number to the next.
      const double quota = std::ceil(spread * (for_everyone + share) * (1 - 1e-9));
      quotas_.push_back(static_cast<std::uint32_t>(std::clamp(quota, 1.0, kLargestCount)));
    }
  }

  void rank_workers() {
    const double work = static_cast<double>(batch_.size()) * static_cast<double>(cost_);
    most_compared_ = static_cast<std::size_t>(std::max(kFewestCompared, kMostOperations / work));
    free_.resize(pool_.size());
    std::iota(free_.begin(), free_.end(), 0U);
    if (free_.size() <= most_compared_) return;
    std::vector<double> gains;
    gains.reserve(free_.size());
    for (const std::uint32_t worker : free_) gains.push_back(gain({}, pool_.confusion(worker)));
    std::ranges::sort(free_, {},
                      [&](std::uint32_t worker) { return std::pair(gains[worker], worker); });
  }

  bool may_ask(std::size_t item, std::uint32_t worker) const {
    return std::ranges::binary_search(batch_.workers(item), worker) == batch_.lists_allowed();
  }

  void list_free(std::size_t item) {
    candidates_.clear();
    if (batch_.lists_allowed()) {
      for (const std::uint32_t worker : batch_.workers(item)) {
        if (loads_[worker] < quotas_[worker]) candidates_.push_back(worker);
      }
      return;
    }
    for (auto at = free_.rbegin(); at != free_.rend() && candidates_.size() < most_compared_;
         ++at) {
      runtime_.poll(1);
      if (may_ask(item, *at)) candidates_.push_back(*at);
    }
  }

  void list_least_over(std::size_t item) {
    double least = 0;
    const auto consider = [&](std::uint32_t worker) {
      const double use = static_cast<double>(loads_[worker]) / quotas_[worker];
      if (use < least) candidates_.clear();
      if (candidates_.empty()) least = use;
      if (use == least && candidates_.size() < most_compared_) candidates_.push_back(worker);
    };
    if (batch_.lists_allowed()) {
      for (const std::uint32_t worker : batch_.workers(item)) consider(worker);
      return;
    }
    for (std::uint32_t worker = 0; worker < pool_.size(); ++worker) {
      runtime_.poll(1);
      if (may_ask(item, worker)) consider(worker);
    }
  }

  const ItemBatch& batch_;
  WorkerPool& pool_;
  std::uint32_t classes_;
  std::size_t cost_;  // Of one gain, in operations.
  Runtime& runtime_;
  std::vector<std::uint32_t> loads_;
  std::vector<std::uint32_t> quotas_;
  std::size_t most_compared_ = kNobody;
  std::vector<std::uint32_t> free_;  // Under quota, the best last. Not kept for a table of pairs.
  std::vector<std::uint32_t> candidates_;
};

}  // namespace

void assign_workers(const ItemBatch& batch, WorkerPool& pool, std::uint32_t classes, double spread,
                    ValueList& workers, std::vector<double>& gains, Runtime& runtime) {
  if (batch.size() == 0) return;
  Assignment assignment(batch, pool, classes, spread, runtime);
  for (std::size_t item = 0; item < batch.size(); ++item) {
    const auto [worker, gain] = assignment.choose(item);
    workers.push_back(worker == kNobody ? Value() : pool.name(worker));
    gains.push_back(gain);
  }
}

}  // namespace crowd
