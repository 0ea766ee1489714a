#include "core/kinds/classes/quality/distances.h"

#include <algorithm>
#include <cmath>

#include "core/math/squared_gaps.h"

namespace crowd {

Distances::Distances(Scale scale, std::span<const double> totals, std::span<const double> numbers)
    : scale_(scale) {
  if (scale == Scale::ordinal) {
    // The ordinal distance is the interval distance between middle ranks.
    double below = 0;
    for (const double total : totals) {
      positions_.push_back(below + (total / 2));
      below += total;
    }
  } else if (scale != Scale::nominal) {
    const int shift = normalising_exponent(numbers);
    for (const double number : numbers) positions_.push_back(std::ldexp(number, shift));
  }
}

double Distances::total(std::span<const ClassCount> votes, Runtime& runtime) const {
  if (scale_ == Scale::ratio) return ratio_total(votes, runtime);
  if (scale_ == Scale::nominal) {
    double earlier = 0;
    double unlike = 0;
    for (const ClassCount& vote : votes) {
      unlike += 2 * earlier * vote.count;
      earlier += vote.count;
    }
    return unlike;
  }
  SquaredGaps gaps;
  for (const auto [label, count] : votes) gaps.add(positions_[label], count);
  return gaps.total();
}

double Distances::ratio_total(std::span<const ClassCount> votes, Runtime& runtime) const {
  constexpr std::size_t kMostPairedClasses = 1000;
  double total = 0;
  runtime.poll(votes.size() * votes.size());
  if (votes.size() <= kMostPairedClasses) {
    for (std::size_t at = 0; at < votes.size(); ++at) {
      const double x = positions_[votes[at].label];
      for (const auto [label, count] : votes.first(at)) {
        const double y = positions_[label];
        const double gap = x == y ? 0 : (x - y) / (x + y);
        total += 2 * votes[at].count * count * gap * gap;
      }
    }
    return total;
  }
  // ((x - y) / (x + y))^2 is the integral over log t of (tx - ty)^2 exp(-tx) exp(-ty), which takes
  // one pass per t. At this step and range the trapezoid rule is good to ten digits.
  constexpr double kStep = 0.3;
  double least = 1;
  for (const ClassCount& vote : votes) {
    if (positions_[vote.label] > 1e-300) least = std::min(least, positions_[vote.label]);
  }
  const auto steps = static_cast<int>((18 - std::log(least)) / kStep);
  for (int step = 0; step <= steps; ++step) {
    runtime.poll();
    const double t = std::exp((step * kStep) - 14);
    SquaredGaps gaps;
    for (const auto [label, count] : votes) {
      const double x = t * positions_[label];
      if (x < 40) gaps.add(x, count * std::exp(-x));
    }
    total += kStep * gaps.total();
  }
  return total;
}

}  // namespace crowd
