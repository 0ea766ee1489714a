// Krippendorff's alpha (Content Analysis, 2004), and weighted Fleiss' kappa and AC2 (Gwet, Handbook
// of Inter-Rater Reliability, 2014). Each is 1 - observed / chance: the mean distance between two
// votes on one item, over sum p(k) p(l) d(k, l) for the values' shares p. Interval distances are
// squared gaps. Ordinal ones are squared gaps of middle ranks for alpha, and g (g + 1) / 2 at g
// steps for the others. None needs a table of pairs.
//
// Intervals use Gwet's linearised variance. Unlike him, we take the number of items with a single
// vote as fixed by the design, so that they do not widen the interval.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/math/distributions.h"
#include "core/math/rating_agreement.h"
#include "core/math/squared_gaps.h"

namespace crowd {
namespace {

// Numbers the distinct values in the order in which they come.
class ValueNumbers {
 public:
  ValueNumbers(std::vector<double>& values, Runtime& runtime)
      : values_(values), runtime_(runtime) {}

  std::uint32_t number(double value) {
    if (3 * values_.size() >= 2 * slots_.size()) grow();
    std::uint32_t& slot = slot_of(value);
    if (slot == kEmpty) {
      slot = static_cast<std::uint32_t>(values_.size());
      values_.push_back(value);
    }
    return slot;
  }

 private:
  static constexpr std::uint32_t kEmpty = ~std::uint32_t{0};

  std::uint32_t& slot_of(double value) {
    for (auto at = mix_bits(std::bit_cast<std::uint64_t>(value == 0 ? 0 : value));; ++at) {
      runtime_.poll(8);
      std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == kEmpty || values_[slot] == value) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(256, 2 * slots_.size()), kEmpty);
    for (std::uint32_t id = 0; id < values_.size(); ++id) slot_of(values_[id]) = id;
  }

  std::vector<double>& values_;
  Runtime& runtime_;
  std::vector<std::uint32_t> slots_;
};

struct WeightedVote {
  std::uint32_t category;
  double weight;
};

class Coefficient {
 public:
  Coefficient(const RatedItems& rated, const Categories& categories,
              std::span<const std::uint32_t> raters, Metric metric, Scale scale, Runtime& runtime)
      : rated_(rated),
        categories_(categories),
        raters_(raters),
        metric_(metric),
        scale_(metric == Metric::raw ? Scale::nominal : scale),
        runtime_(runtime),
        shares_(categories.values.size()) {}

  Agreement measure() && {
    Agreement result{kMetricNames[static_cast<std::size_t>(metric_)]};
    double observed = 0;
    double observed_weight = 0;
    double chance_weight = 0;
    double sampled = 0;
    for (ItemId item = 0; item < rated_.items(); ++item) {
      runtime_.poll(1);
      const double weight = weight_in_chance(item);
      if (weight == 0) continue;
      for (const WeightedVote& vote : read(item)) {
        shares_[vote.category] += weight * vote.weight / raters_[item];
      }
      chance_weight += weight;
      sampled += 1;
      result.items += raters_[item] > 1 ? 1 : 0;
    }
    if (result.items == 0) return result;
    place_categories();
    for (double& share : shares_) share /= chance_weight;
    std::vector<double> within(rated_.items());
    for (ItemId item = 0; item < rated_.items(); ++item) {
      runtime_.poll(1);
      if (raters_[item] < 2) continue;
      within[item] = mean_distance_within(item);
      observed += weight_in_chance(item) * within[item];
      observed_weight += weight_in_chance(item);
    }
    observed /= observed_weight;
    const std::vector<double> to_chance = distances_by_chance();
    const double chance =
        metric_ == Metric::raw
            ? 1
            : std::inner_product(shares_.begin(), shares_.end(), to_chance.begin(), 0.0);
    if (!(chance > 0)) return result;
    const double ratio = observed / chance;
    result.value = 1 - (metric_ == Metric::alpha ? ratio * (1 - (1 / chance_weight)) : ratio);
    if (result.items < 2) return result;

    double squares = 0;
    for (ItemId item = 0; item < rated_.items(); ++item) {
      runtime_.poll(1);
      const double weight = weight_in_chance(item);
      if (weight == 0) continue;
      double own = 0;
      for (const WeightedVote& vote : read(item)) own += vote.weight * to_chance[vote.category];
      double influence = -2 * ratio * ((own / raters_[item]) - chance) / chance_weight;
      if (raters_[item] > 1) influence += (within[item] - observed) / observed_weight;
      influence *= weight / chance;
      squares += influence * influence;
    }
    const double reach =
        student_reach(0.95, result.items - 1) * std::sqrt(squares * sampled / (sampled - 1));
    result.low = std::max(*result.value - reach, metric_ == Metric::raw ? 0 : -HUGE_VAL);
    result.high = std::min(*result.value + reach, 1.0);
    return result;
  }

 private:
  // Alpha counts the votes that have a pair, and the others count items.
  double weight_in_chance(ItemId item) const {
    if (metric_ == Metric::alpha) return raters_[item] > 1 ? raters_[item] : 0;
    return raters_[item] > 0 ? 1 : 0;
  }
  bool counts_steps() const { return scale_ == Scale::ordinal && metric_ != Metric::alpha; }

  std::span<WeightedVote> read(ItemId item) {
    votes_.clear();
    rated_.for_each_rater(item, [&](std::uint32_t begin, std::uint32_t end) {
      runtime_.poll(end - begin);
      const double weight = end - begin == 1 ? 1 : 1.0 / (end - begin);
      for (std::uint32_t at = begin; at < end; ++at) {
        votes_.push_back({categories_.of_vote[at], weight});
      }
    });
    return votes_;
  }

  void place_categories() {
    if (scale_ == Scale::nominal) return;
    const int exponent = normalising_exponent(categories_.values);
    positions_.reserve(shares_.size());
    double below = 0;
    for (std::size_t at = 0; at < shares_.size(); ++at) {
      runtime_.poll(1);
      const double rank = counts_steps() ? static_cast<double>(at) : below + (shares_[at] / 2);
      positions_.push_back(scale_ == Scale::ordinal ? rank
                                                    : std::ldexp(categories_.values[at], exponent));
      below += shares_[at];
    }
  }

  double mean_distance_within(ItemId item) {
    const std::span<WeightedVote> votes = read(item);
    double own = 0;
    rated_.for_each_rater(item, [&](std::uint32_t begin, std::uint32_t end) {
      if (end - begin > 1) own += total(votes.subspan(begin - rated_.starts[item], end - begin));
    });
    const double raters = raters_[item];
    return std::max(0.0, total(votes) - own) / (raters * (raters - 1));
  }

  // Over all ordered pairs. It may sort the votes.
  double total(std::span<WeightedVote> votes) {
    SquaredGaps gaps;
    if (scale_ != Scale::nominal) {
      for (const auto [category, weight] : votes) gaps.add(positions_[category], weight);
      if (!counts_steps()) return gaps.total();
    }
    std::ranges::sort(votes, [&](const WeightedVote& left, const WeightedVote& right) {
      runtime_.poll(0);
      return std::pair(left.category, left.weight) < std::pair(right.category, right.weight);
    });
    double sum = 0;
    double earlier = 0;
    double lower = 0;  // The weight in lower categories.
    double steps = 0;  // Their weighted distance from this one.
    std::uint32_t last = votes.front().category;
    for (const auto [category, weight] : votes) {
      if (category != last) lower = earlier;
      steps += lower * (category - last);
      sum += 2 * weight * (counts_steps() ? steps : lower);
      earlier += weight;
      last = category;
    }
    return gaps.total() + sum;
  }

  // Each category's mean distance to a vote drawn by `shares`.
  std::vector<double> mean_distances(std::span<const double> shares) const {
    std::vector<double> means(shares.size());
    if (scale_ == Scale::nominal) {
      const double all = std::accumulate(shares.begin(), shares.end(), 0.0);
      std::ranges::transform(shares, means.begin(), [&](double share) { return all - share; });
      return means;
    }
    SquaredGaps gaps;
    for (std::size_t at = 0; at < shares.size(); ++at) {
      runtime_.poll(1);
      gaps.add(positions_[at], shares[at]);
    }
    double steps = gaps.mean();
    double below = 0;
    for (std::size_t at = 0; at < shares.size(); ++at) {
      runtime_.poll(1);
      means[at] = gaps.mean_from(positions_[at]) + (counts_steps() ? steps : 0);
      below += shares[at];
      steps += (2 * below) - 1;
    }
    return means;
  }

  std::vector<double> distances_by_chance() const {
    if (metric_ == Metric::alpha || metric_ == Metric::fleiss) return mean_distances(shares_);
    const auto count = static_cast<double>(shares_.size());
    std::vector<double> means(shares_.size(), metric_ == Metric::raw ? 1 : 1 / count);
    if (metric_ == Metric::raw) return means;
    if (count < 2) return {0};
    double largest = 1;
    if (scale_ != Scale::nominal) {
      const auto [least, most] = std::ranges::minmax(positions_);
      largest = (most - least) * (most - least + (counts_steps() ? 1 : 0));
    }
    // Gwet's chance agreement is this, times the chance that two votes differ.
    means = mean_distances(means);
    const double closeness =
        ((largest * count) - std::accumulate(means.begin(), means.end(), 0.0)) / (count - 1);
    std::ranges::transform(shares_, means.begin(),
                           [&](double share) { return largest - (closeness * (1 - share)); });
    return means;
  }

  const RatedItems& rated_;
  const Categories& categories_;
  std::span<const std::uint32_t> raters_;
  Metric metric_;
  Scale scale_;
  Runtime& runtime_;
  std::vector<double> shares_, positions_;
  std::vector<WeightedVote> votes_;
};

}  // namespace

int normalising_exponent(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest > 0 ? -std::ilogb(largest) : 0;
}

std::string meaning_of(Metric metric, Scale scale) {
  const std::string on_scale = concat(", ", kScaleNames[static_cast<std::size_t>(scale)], " scale");
  const bool is_weighted = scale != Scale::nominal;
  switch (metric) {
    case Metric::alpha:
      return "Krippendorff's alpha" + on_scale;
    case Metric::fleiss:
      return is_weighted ? "weighted Fleiss' kappa" + on_scale : "Fleiss' kappa";
    case Metric::gwet:
      return is_weighted ? "Gwet's AC2" + on_scale : "Gwet's AC1";
    default:
      return "share of agreeing pairs of votes, per item";
  }
}

void explain(Agreement& result, std::string_view meaning) {
  if (result.items == 0) {
    result.note = "undefined: no item has two workers' votes to compare";
  } else if (!result.value) {
    result.note = "undefined: all compared votes are the same label, as chance would be";
  } else {
    result.note =
        concat(meaning, result.items < 30 ? "; too few items for a dependable interval" : "");
  }
}

Categories categories_of(std::span<const double> values, std::span<const double> unused,
                         bool in_order, Runtime& runtime) {
  Categories categories;
  ValueNumbers numbers(categories.values, runtime);
  for (const double value : unused) numbers.number(value);
  categories.of_vote.reserve(values.size());
  for (const double value : values) categories.of_vote.push_back(numbers.number(value));
  if (!in_order) return categories;
  std::vector<double> sorted = categories.values;
  std::ranges::sort(sorted, [&](double left, double right) {
    runtime.poll(0);
    return left < right;
  });
  std::vector<std::uint32_t> ranks(sorted.size());
  for (std::uint32_t rank = 0; rank < sorted.size(); ++rank) {
    ranks[numbers.number(sorted[rank])] = rank;
  }
  for (std::uint32_t& category : categories.of_vote) {
    runtime.poll(4);
    category = ranks[category];
  }
  categories.values = std::move(sorted);
  return categories;
}

std::vector<Agreement> weighted_agreement(const RatedItems& rated, Scale scale,
                                          std::optional<Metric> only,
                                          std::span<const double> unused, Runtime& runtime) {
  const auto votes = static_cast<double>(rated.values.size());
  runtime.require_memory((16 * votes) + (12.0 * rated.items()), "agreement");
  const Categories categories =
      categories_of(rated.values, unused, scale == Scale::ordinal, runtime);
  runtime.require_memory(
      (16 * votes) + (12.0 * rated.items()) + (40 * static_cast<double>(categories.values.size())),
      "agreement");
  std::vector<std::uint32_t> raters(rated.items());
  for (ItemId item = 0; item < rated.items(); ++item) {
    runtime.poll(rated.starts[item + 1] - rated.starts[item]);
    rated.for_each_rater(item, [&](std::uint32_t, std::uint32_t) { ++raters[item]; });
  }
  std::vector<Agreement> results;
  for (const Metric metric : {Metric::alpha, Metric::fleiss, Metric::gwet, Metric::raw}) {
    if (only && metric != only) continue;
    results.push_back(Coefficient(rated, categories, raters, metric, scale, runtime).measure());
    explain(results.back(), meaning_of(metric, scale));
  }
  return results;
}

}  // namespace crowd
