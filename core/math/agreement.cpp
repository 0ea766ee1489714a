#include "core/math/agreement.h"

#include <algorithm>
#include <array>

#include "core/base/random.h"
#include "core/base/text.h"

namespace crowd {
namespace {

constexpr std::uint64_t kMostPairsInItem = 500;
constexpr std::uint64_t kMostChancePairs = 50'000;
constexpr std::size_t kMostResampledUnits = 2000;
constexpr std::size_t kResamples = 500;

// Of the pairs among `count` answers: all of them if they are at most `most`, else a sample.
template <class Distance>
double mean_distance(std::uint32_t count, std::uint64_t most, Random& random,
                     const Distance& distance) {
  const std::uint64_t pairs = std::uint64_t{count} * (count - 1) / 2;
  double sum = 0;
  for (std::uint32_t first = 1; first < count && pairs <= most; ++first) {
    for (std::uint32_t second = 0; second < first; ++second) sum += distance(first, second);
  }
  for (std::uint64_t draw = 0; draw < most && pairs > most; ++draw) {
    const std::uint32_t first = random.below(count);
    const std::uint32_t second = random.below(count - 1);
    sum += distance(first, second < first ? second : second + 1);
  }
  return sum / static_cast<double>(std::min(pairs, most));
}

struct DistanceSums {
  double items = 0;
  double answers = 0;
  double by_item = 0;    // Each item's mean distance.
  double by_answer = 0;  // The same, weighted by the item's answers.

  void add(const DistanceSums& other) {
    items += other.items;
    answers += other.answers;
    by_item += other.by_item;
    by_answer += other.by_answer;
  }
};

}  // namespace

void set_bootstrap_interval(Agreement& result, std::vector<double> resampled) {
  if (!result.value || resampled.empty()) return;
  std::ranges::sort(resampled);
  const std::size_t tail = resampled.size() / 40;
  result.low = std::min(resampled[tail], *result.value);
  result.high = std::max(resampled[resampled.size() - 1 - tail], *result.value);
}

std::vector<Agreement> agreement_by_distance(ItemStarts starts, const AnswerDistance& distance,
                                             std::string_view distance_name, std::uint64_t seed,
                                             Runtime& runtime) {
  Random random(seed);
  std::vector<std::uint32_t> paired;
  std::vector<DistanceSums> units;  // Many items are resampled in random bundles.
  DistanceSums total;
  for (std::size_t item = 0; item + 1 < starts.size(); ++item) {
    runtime.poll(1);
    const std::uint32_t first = starts[item];
    const std::uint32_t count = starts[item + 1] - first;
    if (count < 2) continue;
    for (std::uint32_t at = 0; at < count; ++at) paired.push_back(first + at);
    const double mean = mean_distance(count, kMostPairsInItem, random, [&](auto one, auto other) {
      return distance(first + one, first + other);
    });
    const DistanceSums sums{1, static_cast<double>(count), mean, mean * count};
    total.add(sums);
    const bool is_full = units.size() == kMostResampledUnits;
    (is_full ? units[random.below(kMostResampledUnits)] : units.emplace_back()).add(sums);
  }
  std::vector<Agreement> results{{"alpha"}, {"raw"}};
  for (Agreement& result : results) {
    result.items = static_cast<std::uint32_t>(total.items);
    result.note = "undefined: no item has two workers' votes to compare";
  }
  if (paired.empty()) return results;

  const double by_chance =
      mean_distance(static_cast<std::uint32_t>(paired.size()), kMostChancePairs, random,
                    [&](auto one, auto other) { return distance(paired[one], paired[other]); });
  const auto metrics = [&](const DistanceSums& sums) {
    return std::array{by_chance > 0 ? 1 - (sums.by_answer / sums.answers / by_chance) : 0,
                      1 - (sums.by_item / sums.items)};
  };
  std::array<std::vector<double>, 2> resampled;
  for (std::size_t round = 0; round < kResamples && units.size() > 1; ++round) {
    runtime.poll(4 * units.size());
    DistanceSums sums;
    const auto count = static_cast<std::uint32_t>(units.size());
    for (std::uint32_t draw = 0; draw < count; ++draw) sums.add(units[random.below(count)]);
    for (const std::size_t at : {0, 1}) resampled[at].push_back(metrics(sums)[at]);
  }
  const std::string_view caution =
      total.items < 30 ? "; too few items for a dependable interval" : "";
  results[0].note = "undefined: all compared votes are the same, as chance would be";
  if (by_chance > 0) {
    results[0].value = metrics(total)[0];
    results[0].note = concat("Krippendorff's alpha, by ", distance_name, caution);
  }
  results[1].value = metrics(total)[1];
  results[1].note = concat("1 less the mean ", distance_name, " of two votes, per item", caution);
  for (const std::size_t at : {0, 1}) set_bootstrap_interval(results[at], std::move(resampled[at]));
  return results;
}

}  // namespace crowd
