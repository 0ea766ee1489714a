#include "core/kinds/classes/methods/moments/spectral_estimate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/engine/large_arrays.h"
#include "core/engine/runtime.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/item_sweep.h"
#include "core/math/simplex.h"
#include "core/math/three_views.h"

namespace crowd {
namespace {

constexpr std::uint64_t kPartitions = 5;
constexpr std::size_t kGroups = 3;

using Groups = std::vector<std::uint8_t>;  // Each worker's.

// Those who have votes, the busiest first.
std::vector<WorkerId> rank_workers(const Votes& votes, Runtime& runtime) {
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  std::vector<WorkerId> ranked;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (counts[worker] > 0) ranked.push_back(worker);
  }
  std::ranges::sort(ranked, [&](WorkerId left, WorkerId right) {
    runtime.poll(1);
    return counts[left] != counts[right] ? counts[left] > counts[right] : left < right;
  });
  return ranked;
}

// Each three workers of like rank go to different groups, so that the groups get like shares.
Groups deal(std::span<const WorkerId> ranked, std::size_t workers, Random& random) {
  Groups groups(workers);
  std::array<std::uint8_t, kGroups> hand{0, 1, 2};
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    if (rank % kGroups == 0) random.shuffle<std::uint8_t>(hand);
    groups[ranked[rank]] = hand[rank % kGroups];
  }
  return groups;
}

// One group's votes on one item.
struct Tally {
  std::vector<double> counts;
  std::vector<ClassId> given;  // The classes with a count.
  double total = 0;
};

class GroupTallies {
 public:
  GroupTallies(const Groups& groups, std::size_t classes) : groups_(groups) {
    for (Tally& tally : tallies_) tally.counts.resize(classes);
  }

  const std::array<Tally, kGroups>& of(std::span<const Vote> votes) {
    for (Tally& tally : tallies_) {
      for (const ClassId label : tally.given) tally.counts[label] = 0;
      tally.given.clear();
      tally.total = 0;
    }
    for (const auto [worker, label] : votes) {
      Tally& tally = tallies_[groups_[worker]];
      if (tally.counts[label]++ == 0) tally.given.push_back(label);
      ++tally.total;
    }
    return tallies_;
  }

 private:
  const Groups& groups_;
  std::array<Tally, kGroups> tallies_;
};

// The mean outer product of the groups' vote shares, over the items that all groups voted on.
// Empty if there are fewer such items than classes.
std::vector<double> joint_shares(const Votes& votes, const Groups& groups, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const std::size_t cells = classes * classes * classes;
  ItemSweep sweep(votes, cells + 1, classes * classes, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    GroupTallies tallies(groups, classes);
    for (ItemId item = begin; item < end; ++item) {
      const auto& [first, second, third] = tallies.of(votes.on(item));
      const double triples = first.total * second.total * third.total;
      if (triples == 0) continue;
      table[cells] += 1;
      for (const ClassId a : first.given) {
        for (const ClassId b : second.given) {
          const double share = first.counts[a] * second.counts[b] / triples;
          double* const row = table + (((a * classes) + b) * classes);
          for (const ClassId c : third.given) row[c] += share * third.counts[c];
        }
      }
    }
  });
  if (sums[cells] < static_cast<double>(classes)) return {};
  std::vector<double> joint(sums.begin(), sums.end() - 1);
  normalise(joint);
  return joint;
}

// Scores each vote against an unbiased estimate of its item's one-hot truth: the pin, or else what
// the other two groups said. A row per worker and given class holds the sum of those estimates, and
// then their number.
void add_scores(const Votes& votes, const Groups& groups, const ThreeViews& views, ItemId begin,
                ItemId end, double* table) {
  const std::size_t classes = votes.classes();
  std::vector<double> guesses(kGroups * classes);  // Summed over each group's votes.
  std::vector<double> scores(kGroups * (classes + 1));
  for (ItemId item = begin; item < end; ++item) {
    std::ranges::fill(guesses, 0.0);
    std::array<double, kGroups> voters{};
    for (const auto [worker, label] : votes.on(item)) {
      const std::size_t group = groups[worker];
      const double* const guess = &views.inverse[group][label * classes];
      for (std::size_t c = 0; c < classes; ++c) guesses[(group * classes) + c] += guess[c];
      ++voters[group];
    }
    const ClassId gold = votes.gold(item);
    for (std::size_t group = 0; group < kGroups; ++group) {
      const std::size_t next = (group + 1) % kGroups;
      const std::size_t last = (group + 2) % kGroups;
      const double others = voters[next] + voters[last];
      const double weight = gold == kNoClass && others > 0 ? 1 / others : 0;
      double* const score = &scores[group * (classes + 1)];
      for (std::size_t c = 0; c < classes; ++c) {
        score[c] = weight * (guesses[(next * classes) + c] + guesses[(last * classes) + c]);
      }
      if (gold != kNoClass) score[gold] = 1;
      score[classes] = gold != kNoClass || others > 0 ? 1 : 0;
    }
    for (const auto [worker, label] : votes.on(item)) {
      const double* const score = &scores[groups[worker] * (classes + 1)];
      double* const row = table + (((worker * classes) + label) * (classes + 1));
      for (std::size_t c = 0; c <= classes; ++c) row[c] += score[c];
    }
  }
}

ConfusionModel model_from(const Votes& votes, const Groups& groups, const ThreeViews& views,
                          const EmSettings& settings, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const std::size_t stride = classes * (classes + 1);
  ItemSweep sweep(votes, votes.workers() * stride, classes + 1, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    add_scores(votes, groups, views, begin, end, table);
  });

  ConfusionModel model{views.prior, {}};
  for (double& share : model.prior) share = (share * votes.items()) + 1;
  normalise(model.prior);
  assign_zeros(model.confusion, votes.workers() * classes * classes, runtime);
  const auto estimate = [&](std::size_t worker, std::size_t truth) {
    const auto scores = sums.subspan(worker * stride, stride);
    const std::size_t first_cell = ((worker * classes) + truth) * classes;
    const auto row = std::span(model.confusion).subspan(first_cell, classes);
    double expected = 0;
    for (std::size_t k = 0; k < classes; ++k) expected += scores[(k * (classes + 1)) + classes];
    expected *= model.prior[truth];
    for (std::size_t k = 0; k < classes && expected > 0; ++k) {
      row[k] = scores[(k * (classes + 1)) + truth] / expected;
    }
    project_onto_simplex(row);
    // One pseudo-vote per class draws a rare worker towards the group.
    const double* const typical = &views.confusion[groups[worker]][truth * classes];
    for (std::size_t k = 0; k < classes; ++k) {
      row[k] = (expected * row[k]) + (static_cast<double>(classes) * typical[k]) +
               settings.smoothing +
               (settings.history.empty() ? 0 : settings.history[first_cell + k]);
    }
    normalise(row);
  };
  runtime.parallel_chunks(votes.workers() * classes, (1 << 17) / classes,
                          [&](std::size_t begin, std::size_t end) {
                            for (std::size_t row = begin; row < end; ++row) {
                              estimate(row / classes, row % classes);
                            }
                          });
  if (!settings.learn_prior) std::ranges::fill(model.prior, 1.0 / votes.classes());
  return model;
}

SpectralEstimate failure(std::string_view cause) {
  return {std::nullopt, concat("the spectral step ", cause, ", so the vote shares took its place")};
}

}  // namespace

SpectralEstimate spectral_estimate(const Votes& votes, const EmSettings& settings,
                                   std::uint64_t seed, Runtime& runtime) {
  if (votes.classes() > kMostMomentClasses) {
    return failure(concat("takes at most ", kMostMomentClasses, " classes"));
  }
  const std::vector<WorkerId> ranked = rank_workers(votes, runtime);
  if (ranked.size() < kGroups) return failure("needs at least three workers");

  SpectralEstimate best;
  double best_likelihood = -HUGE_VAL;
  bool overlapped = false;
  for (std::uint64_t partition = 0; partition < kPartitions; ++partition) {
    runtime.progress(static_cast<double>(partition), kPartitions);
    Random random(seed, partition);
    const Groups groups = deal(ranked, votes.workers(), random);
    const std::vector<double> joint = joint_shares(votes, groups, runtime);
    if (joint.empty()) continue;
    overlapped = true;
    const auto views = separate_views(joint, votes.classes(), random, runtime);
    if (!views) continue;
    ConfusionModel model = model_from(votes, groups, *views, settings, runtime);
    if (const double score = log_likelihood(votes, model, runtime); score > best_likelihood) {
      best_likelihood = score;
      best.model = std::move(model);
    }
  }
  if (best.model) return best;
  return failure(overlapped ? "found the moments rank-deficient (a class is unused, or the votes "
                              "do not tell two apart)"
                            : "found too few items with votes from three groups of workers");
}

double spectral_memory(const Shape& shape) {
  const double classes = shape.classes;
  if (classes > kMostMomentClasses) return fallback_memory(shape);
  const double cube = classes * classes * classes;
  return fallback_memory(shape) + (16 * shape.workers) + (16 * cube) +
         ItemSweep::bytes(shape.votes, cube, classes * classes) +
         ItemSweep::bytes(shape.votes, shape.workers * classes * (classes + 1), classes + 1);
}

}  // namespace crowd
