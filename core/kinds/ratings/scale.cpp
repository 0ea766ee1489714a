#include "core/kinds/ratings/scale.h"

#include <array>

namespace crowd::ratings {
namespace {

constexpr std::size_t kSampleSize = 20'000;

// In order. The odd stride does not fall in step with a usual number of ratings per item.
std::vector<double> sample_of(std::span<const double> values) {
  const double stride = std::max(1.0, static_cast<double>(values.size()) / (kSampleSize + 0.618));
  std::vector<double> sample;
  for (std::size_t at = 0; at < values.size();
       at = static_cast<std::size_t>(static_cast<double>(sample.size()) * stride)) {
    sample.push_back(values[at]);
  }
  std::ranges::sort(sample);
  return sample;
}

// Whether the larger half of the items has clearly larger errors.
bool noise_grows(const Ratings& ratings, std::span<const double> medians, double middle,
                 Runtime& runtime) {
  std::array<double, 2> distances{};
  std::array<double, 2> counts{};
  for (ItemId item = 0; item < ratings.items(); ++item) {
    runtime.poll(ratings.on(item).size());
    if (ratings.on(item).size() < 2) continue;
    const std::size_t half = medians[item] > middle ? 1 : 0;
    for (const double value : ratings.on(item)) distances[half] += std::abs(value - medians[item]);
    counts[half] += static_cast<double>(ratings.on(item).size());
  }
  return distances[1] * counts[0] > 3 * distances[0] * counts[1];
}

// The mean distance from the centre, as a standard deviation. A few wild values do not set it.
double spread_of(std::span<const double> sample, double centre) {
  std::vector<double> distances;
  for (const double value : sample) {
    if (value != centre) distances.push_back(std::abs(value - centre));
  }
  if (distances.empty()) return 0;
  const double cap = 5 * median_of(distances);
  double total = 0;
  for (const double distance : distances) total += std::min(distance, cap);
  return 1.25 * total / static_cast<double>(sample.size());
}

}  // namespace

ValueScale value_scale(const Ratings& ratings, std::span<const double> medians, Runtime& runtime) {
  constexpr std::size_t kMostCoarseValues = 20;
  constexpr std::size_t kFewestForStep = 20;
  ValueScale scale{.least = HUGE_VAL, .most = -HUGE_VAL};
  double least_positive = HUGE_VAL;
  for (ItemId item = 0; item < ratings.items(); ++item) {
    runtime.poll(ratings.on(item).size());
    for (const double value : ratings.on(item)) {
      scale.least = std::min(scale.least, value);
      scale.most = std::max(scale.most, value);
      least_positive = std::min(least_positive, value > 0 ? value : HUGE_VAL);
    }
  }

  std::vector<double> sample = sample_of(ratings.values());
  const std::size_t size = sample.size();
  const double low = sample[size / 20];
  const double middle = sample[size / 2];
  const double high = sample[size - 1 - (size / 20)];
  scale.is_log = size >= kFewestForStep && scale.least >= 0 && low > 0 && high > 100 * low &&
                 high > 5 * middle && noise_grows(ratings, medians, middle, runtime);
  scale.log_floor = scale.least > 0 ? scale.least : least_positive / 2;
  for (double& value : sample) {
    value = scale.is_log ? std::log(std::max(value, scale.log_floor)) : value;
  }
  scale.centre = sample[size / 2];
  const double spread = spread_of(sample, scale.centre);
  if (spread > 1e-300) scale.spread = spread;

  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  scale.is_fine = sample.size() > kMostCoarseValues;
  if (scale.is_log || sample.size() < 2) return scale;
  // The gaps between a few values say little of the scale's steps.
  double gap = size < kFewestForStep || sample.size() == 2 ? 1 : HUGE_VAL;
  for (std::size_t at = 1; at < sample.size(); ++at)
    gap = std::min(gap, sample[at] - sample[at - 1]);
  scale.step = gap / scale.spread;
  return scale;
}

}  // namespace crowd::ratings
