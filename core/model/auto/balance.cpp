// Noise flattens the vote shares m, and lowers the agreement between two votes on an item in the
// same proportion. So with K classes, whatever the noise,
//
//   (sum of m^2 - 1/K) / (agreement - 1/K)  =  (sum of prior^2 - 1/K) / (1 - 1/K).
//
// Workers who always give one label would pass for a common class, so each vote counts by how far
// its worker agrees with the others beyond chance.

#include "core/model/auto/balance.h"

#include <algorithm>
#include <numeric>

#include "core/model/item_tally.h"

namespace crowd {
namespace {

std::vector<double> agreement_beyond_chance(const Votes& votes, std::span<const double> shares,
                                            Runtime& runtime) {
  constexpr double kPull = 10;  // Pseudo-votes of the crowd's mean.
  ItemSweep sweep(votes, 2 * std::size_t{votes.workers()}, 2, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    ItemTally tally(votes.classes());
    for (ItemId item = begin; item < end; ++item) {
      const auto others = static_cast<double>(votes.on(item).size() - 1);
      if (others == 0) continue;
      tally.count(votes, item, [](const Vote&) { return 1.0; });
      for (const auto [worker, label] : votes.on(item)) {
        table[2 * worker] += ((tally[label] - 1) / others) - shares[label];
        table[(2 * worker) + 1] += 1;
      }
    }
  });
  double gain = 0;
  double checked = 1;
  for (std::size_t at = 0; at < sums.size(); at += 2) {
    gain += sums[at];
    checked += sums[at + 1];
  }
  std::vector<double> beyond(votes.workers());
  for (std::size_t worker = 0; worker < beyond.size(); ++worker) {
    beyond[worker] = std::max(
        1e-6, (sums[2 * worker] + (kPull * gain / checked)) / (sums[(2 * worker) + 1] + kPull));
  }
  return beyond;
}

}  // namespace

std::vector<double> label_shares(const Votes& votes) {
  const auto counts = votes.count_by_class();
  std::vector<double> shares(counts.begin(), counts.end());
  for (double& share : shares) share /= static_cast<double>(votes.size());
  return shares;
}

Balance measure_balance(const Votes& votes, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const std::vector<double> shares = label_shares(votes);
  Balance balance;
  for (const double share : shares) {
    balance.support.push_back(std::clamp(4 * static_cast<double>(classes) * share, 1e-4, 1.0));
  }
  const double chance =
      1 / std::max(2.0, std::accumulate(balance.support.begin(), balance.support.end(), 0.0));

  const std::vector<double> weights = agreement_beyond_chance(votes, shares, runtime);
  const std::size_t agreeing = classes;
  const std::size_t pairs = classes + 1;
  ItemSweep sweep(votes, classes + 2, 1, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    ItemTally tally(classes);
    for (ItemId item = begin; item < end; ++item) {
      const auto count = static_cast<double>(votes.on(item).size());
      if (count == 1) continue;
      double with_itself = 0;
      tally.count(votes, item, [&](const Vote& vote) {
        with_itself += weights[vote.worker] * weights[vote.worker];
        return weights[vote.worker];
      });
      double total = 0;
      double alike = 0;
      for (const ClassId label : tally.named()) {
        table[label] += tally[label];
        total += tally[label];
        alike += tally[label] * tally[label];
      }
      table[agreeing] += (alike - with_itself) / count;
      table[pairs] += ((total * total) - with_itself) / count;
    }
  });
  if (sums[pairs] <= 0) return balance;
  const auto weighted = sums.first(classes);
  const double total = std::accumulate(weighted.begin(), weighted.end(), 0.0);
  const double by_shares =
      std::inner_product(weighted.begin(), weighted.end(), weighted.begin(), 0.0) / (total * total);
  const double by_items = sums[agreeing] / sums[pairs];
  // A sample of n items from equal classes shows an imbalance of 1/n.
  const double ratio = (by_shares - chance) / std::max(by_items - chance, 1e-6);
  balance.imbalance = std::clamp(ratio - (1.0 / votes.items()), 0.0, 1.0);
  return balance;
}

}  // namespace crowd
