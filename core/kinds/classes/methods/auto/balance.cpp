// Noise flattens the vote shares m, and lowers the agreement between two votes on an item in the
// same proportion. So with K classes, whatever the noise,
//
//   (sum of m^2 - 1/K) / (agreement - 1/K)  =  (sum of prior^2 - 1/K) / (1 - 1/K).
//
// Workers who always give one label would pass for a common class, so each vote counts by how far
// its worker agrees with the others beyond chance, and m^2 is taken between different workers.

#include "core/kinds/classes/methods/auto/balance.h"

#include <algorithm>
#include <numeric>

#include "core/kinds/classes/methods/auto/worker_model.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr double kFewClasses = 5;
// Beyond chance. With less, the quotient would be mostly noise.
constexpr double kLeastAgreement = 0.1;

std::vector<double> agreement_beyond_chance(const Votes& votes, std::span<const double> shares,
                                            Runtime& runtime) {
  constexpr double kPull = 10;  // Pseudo-votes of the crowd's mean.
  ItemSweep sweep(votes.starts(), 2 * std::size_t{votes.workers()}, 2, runtime);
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

// The chance that two different workers agree on two different items, or 0 for one worker.
double agreement_of_strangers(std::span<const double> by_worker_and_label, std::size_t classes,
                              Runtime& runtime) {
  std::vector<double> earlier(classes);
  double all_earlier = 0;
  double alike = 0;
  double pairs = 0;
  for (std::size_t at = 0; at < by_worker_and_label.size(); at += classes) {
    runtime.poll(1);
    double total = 0;
    for (std::size_t k = 0; k < classes; ++k) {
      const double count = by_worker_and_label[at + k];
      alike += count * earlier[k];
      earlier[k] += count;
      total += count;
    }
    pairs += total * all_earlier;
    all_earlier += total;
  }
  return pairs > 0 ? alike / pairs : 0;
}

}  // namespace

std::vector<double> label_shares(const Votes& votes) {
  const auto counts = votes.count_by_class();
  std::vector<double> shares(counts.begin(), counts.end());
  for (double& share : shares) share /= static_cast<double>(votes.size());
  return shares;
}

double measure_imbalance(const Votes& votes, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const std::vector<double> shares = label_shares(votes);
  // A class with under a quarter of an even share counts as part of one.
  double in_use = 0;
  for (const double share : shares) {
    in_use += std::min(1.0, 4 * static_cast<double>(classes) * share);
  }
  const double chance = 1 / std::max(2.0, in_use);

  const std::vector<double> weights = agreement_beyond_chance(votes, shares, runtime);
  const std::size_t agreeing = votes.workers() * classes;  // After each worker's votes by label.
  const std::size_t pairs = agreeing + 1;
  ItemSweep sweep(votes.starts(), pairs + 1, 1, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    ItemTally tally(classes);
    for (ItemId item = begin; item < end; ++item) {
      const auto count = static_cast<double>(votes.on(item).size());
      if (count == 1) continue;
      double with_itself = 0;
      tally.count(votes, item, [&](const Vote& vote) {
        const double weight = weights[vote.worker];
        table[(vote.worker * classes) + vote.label] += weight;
        with_itself += weight * weight;
        return weight;
      });
      double total = 0;
      double alike = 0;
      for (const ClassId label : tally.named()) {
        total += tally[label];
        alike += tally[label] * tally[label];
      }
      table[agreeing] += (alike - with_itself) / count;
      table[pairs] += ((total * total) - with_itself) / count;
    }
  });
  if (sums[pairs] <= 0) return 0;
  const double by_shares = agreement_of_strangers(sums.first(agreeing), classes, runtime);
  const double by_items = sums[agreeing] / sums[pairs];
  // A sample of n items from equal classes shows an imbalance of 1/n.
  const double ratio = (by_shares - chance) / std::max(by_items - chance, kLeastAgreement);
  const double imbalance = std::min(ratio, 1.0) - (1.0 / votes.items());
  // Among many classes, even a long tail is far from one class holding every item.
  return std::clamp(imbalance * std::max(1.0, 1 / (kFewClasses * chance)), 0.0, 1.0);
}

std::vector<double> winning_shares(const Votes& votes, std::span<const double> weights,
                                   Runtime& runtime) {
  ItemSweep sweep(votes.starts(), votes.classes(), 1, runtime);
  const auto wins = sweep.run([&](ItemId begin, ItemId end, double* table) {
    ItemTally tally(votes.classes());
    for (ItemId item = begin; item < end; ++item) {
      if (is_unchecked(votes, item)) continue;
      if (votes.gold(item) != kNoClass) {
        table[votes.gold(item)] += 1;
        continue;
      }
      tally.count(votes, item, [&](const Vote& vote) { return weights[vote.worker]; });
      double top = 0;
      for (const ClassId label : tally.named()) top = std::max(top, tally[label]);
      const auto leads = [&](ClassId label) { return tally[label] >= top * (1 - 1e-9); };
      const auto tied = static_cast<double>(std::ranges::count_if(tally.named(), leads));
      for (const ClassId label : tally.named()) table[label] += leads(label) ? 1 / tied : 0;
    }
  });
  // One more item per class, dealt as the votes are, so that a class that never wins has a chance.
  std::vector<double> shares = label_shares(votes);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    shares[k] = wins[k] + std::max(1e-4, votes.classes() * shares[k]);
  }
  normalise(shares);
  return shares;
}

}  // namespace crowd
