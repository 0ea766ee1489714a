// A score's variance is that of Laplace's approximation, C. Where verdicts cluster by prompt or by
// judge, the part of it that is due to sampling grows to the sandwich C (sum_g U_g U_g') C of Liang
// and Zeger 1986, with U_g the gradient of cluster g. The widest of the three intervals is taken.

#include "core/kinds/comparisons/intervals.h"

#include <cmath>

#include "core/kinds/comparisons/clusters.h"
#include "core/math/distributions.h"

namespace crowd::comparisons {
namespace {

using PoolMatrices = std::vector<std::vector<double>>;

// The lower triangle of sum_g U_g U_g', for each pool that has a covariance.
class GradientProducts {
 public:
  GradientProducts(const Comparisons& data, const ScoreFit& fit, const PoolMatrices& covariances,
                   Clustering clustering, Runtime& runtime)
      : data_(data), fit_(fit), runtime_(runtime), sums_(fit.scores.size()) {
    for (const std::vector<double>& covariance : covariances) {
      runtime.poll(covariance.size());
      products_.emplace_back(covariance.size());
    }
    clustering == Clustering::by_prompt ? add_prompts() : add_judges();
    for (const Tally& tally : fit.tallies.of(data.judges())) add(tally, fit.judges.back(), false);
  }

  const ClusterSums& sums() const { return sums_; }

  // The sandwich's entry for the contender with this row of the covariance.
  double variance(std::size_t pool, std::span<const double> row) const {
    double total = 0;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const double* const own = &products_[pool][at * row.size()];
      total += row[at] * ((2 * dot(row.first(at), own)) + (row[at] * own[at]));
    }
    return std::max(0.0, total);
  }

 private:
  void add_prompts() {
    for (ItemId item = 0; item < data_.answers.items.size(); ++item) {
      const bool is_prompt = data_.is_prompt(item);
      for (const Verdict& verdict : data_.on(item)) {
        add(fit_.tallies.tally_of(verdict), fit_.judges[verdict.judge], is_prompt);
      }
      close_cluster();
    }
  }

  void add_judges() {
    for (WorkerId judge = 0; judge < data_.judges(); ++judge) {
      const bool is_named = judge != data_.answers.anonymous;
      for (const Tally& tally : fit_.tallies.of(judge)) add(tally, fit_.judges[judge], is_named);
      close_cluster();
    }
  }

  void add(const Tally& tally, const Judge& judge, bool is_in_cluster) {
    runtime_.poll(16);
    const Pair& pair = data_.pairs[tally.pair];
    const double p = logistic(judge.odds(fit_.gap(pair)));
    const double factor = judge.sharpness / fit_.dispersion;
    const double information = factor * judge.sharpness * tally.weight * p * (1 - p);
    if (is_in_cluster) {
      sums_.add(pair, factor * (tally.left_wins - (tally.weight * p)), information);
      return;
    }
    const Pools& pools = data_.pools;
    std::vector<double>& products = products_[pools.of[pair.left]];
    if (products.empty()) return;
    const std::size_t size = pools.members[pools.of[pair.left]].size();
    const auto [first, second] = std::minmax(pools.place[pair.left], pools.place[pair.right]);
    products[first * (size + 1)] += information;
    products[second * (size + 1)] += information;
    products[(second * size) + first] -= information;
    sums_.add_alone(pair, information);
  }

  void close_cluster() {
    const Pools& pools = data_.pools;
    const std::span<ContenderId> present = sums_.present();
    if (products_.size() > 1) {
      std::ranges::sort(present, {}, [&](ContenderId id) { return std::pair(pools.of[id], id); });
    }
    for (std::size_t begin = 0, end = 0; begin < present.size(); begin = end) {
      const std::uint32_t pool = pools.of[present[begin]];
      while (end < present.size() && pools.of[present[end]] == pool) ++end;
      if (!products_[pool].empty()) add_products(pool, present.subspan(begin, end - begin));
    }
    sums_.close_cluster();
  }

  void add_products(std::uint32_t pool, std::span<const ContenderId> present) {
    const std::vector<std::uint32_t>& places = data_.pools.place;
    const std::size_t size = data_.pools.members[pool].size();
    double* const products = products_[pool].data();
    runtime_.poll(present.size() * present.size());
    if (present.size() * 8 > size) {  // Whole rows are faster than scattered entries.
      gradient_.assign(size, 0);
      for (const ContenderId id : present) gradient_[places[id]] = sums_.residual(id);
      for (const ContenderId id : present) {
        add_multiple({products + (places[id] * size), places[id] + std::size_t{1}},
                     sums_.residual(id), gradient_.data());
      }
      return;
    }
    for (std::size_t one = 0; one < present.size(); ++one) {
      for (const ContenderId other : present.first(one + 1)) {
        const auto [first, second] = std::minmax(places[present[one]], places[other]);
        products[(second * size) + first] += sums_.residual(present[one]) * sums_.residual(other);
      }
    }
  }

  const Comparisons& data_;
  const ScoreFit& fit_;
  Runtime& runtime_;
  ClusterSums sums_;
  PoolMatrices products_;
  std::vector<double> gradient_;
};

// After 20 wins and no loss the posterior falls far more steeply towards 0 than its curvature at
// the mode says (Hauck and Donner 1977). This follows it along a row of the covariance.
class PosteriorSlice {
 public:
  // `pairs` are those of the pool, and `row` is the covariance's for the member at `place`.
  PosteriorSlice(const Comparisons& data, const ScoreFit& fit, std::span<const std::uint32_t> pairs,
                 std::span<const double> row, std::size_t place, double reach)
      : reach_(reach) {
    constexpr double kNearlyQuadratic = 0.25;
    const double per_error = 1 / std::sqrt(row[place]);
    for (const std::uint32_t at : pairs) {
      const Pair& pair = data.pairs[at];
      const double move =
          per_error * (row[data.pools.place[pair.left]] - row[data.pools.place[pair.right]]);
      if (std::abs(move) * reach < kNearlyQuadratic) continue;
      const double odds = std::clamp(fit.gap(pair) + fit.prior.bias, -20.0, 20.0);
      const double p = logistic(odds);
      terms_.push_back({odds, move, fit.system.curvature[at] / (p * (1 - p)), p, softplus(odds)});
      quadratic_ -= fit.system.curvature[at] * move * move;
    }
  }

  // How much of the normal interval to keep on the side of this sign. A slice falls faster than the
  // marginal posterior, hence the margin.
  double share_to_keep(double sign) const {
    constexpr double kMargin = 1.3;
    double outside = 1 / kMargin;
    if (!is_beyond(sign * outside * reach_)) return 1;
    double inside = 0;
    for (int step = 0; step < 12; ++step) {
      const double middle = (inside + outside) / 2;
      (is_beyond(sign * middle * reach_) ? outside : inside) = middle;
    }
    return kMargin * outside;
  }

  std::size_t size() const { return terms_.size(); }

 private:
  struct Term {
    double odds, move, trials, p, at_mode;
  };

  bool is_beyond(double errors) const {
    double deviance = quadratic_ * errors * errors;
    for (const Term& term : terms_) {
      const double move = term.move * errors;
      deviance += 2 * term.trials * (softplus(term.odds + move) - term.at_mode - (term.p * move));
    }
    return deviance > reach_ * reach_;
  }

  double reach_;
  double quadratic_ = 1;  // The curvature that the terms leave out.
  std::vector<Term> terms_;
};

// By contender: what the larger of its design effects adds to its variance.
std::vector<double> excess_variances(const Comparisons& data, const ScoreFit& fit,
                                     const PoolMatrices& covariances, double level,
                                     Runtime& runtime) {
  std::vector<double> excess = fit.taste_variances;
  for (const Clustering clustering : {Clustering::by_prompt, Clustering::by_judge}) {
    if (!has_clusters(data, clustering)) continue;
    const GradientProducts products(data, fit, covariances, clustering, runtime);
    for (std::size_t pool = 0; pool < covariances.size(); ++pool) {
      if (covariances[pool].empty()) continue;
      const std::vector<ContenderId>& members = data.pools.members[pool];
      std::vector<double> sampling;
      std::vector<double> ratios;
      for (std::size_t at = 0; at < members.size(); ++at) {
        runtime.poll(covariances[pool].size());
        const auto row = std::span(covariances[pool]).subspan(at * members.size(), members.size());
        const double from_prior = fit.system.prior[members[at]] * dot(row, row.data());
        sampling.push_back(std::max(1e-9 * row[at], row[at] - from_prior));
        ratios.push_back(products.variance(pool, row) / sampling.back());
      }
      const std::vector<double> effects =
          design_effects(members, ratios, products.sums(), clustering, level, runtime);
      for (std::size_t at = 0; at < members.size(); ++at) {
        excess[members[at]] = std::max(excess[members[at]], (effects[at] - 1) * sampling[at]);
      }
    }
  }
  return excess;
}

}  // namespace

std::vector<std::optional<Interval>> score_intervals(const Comparisons& data, const ScoreFit& fit,
                                                     double level, Runtime& runtime) {
  constexpr double kMostSliceSteps = 2e7;
  const Pools& pools = data.pools;
  double entries = 0;
  for (const std::vector<ContenderId>& members : pools.members) {
    const auto size = static_cast<double>(members.size());
    entries += members.size() <= kLargestPoolWithIntervals ? size * size : 0;
  }
  runtime.require_memory(2 * entries * sizeof(double), "the scores' intervals");
  std::vector<std::optional<Interval>> intervals(fit.scores.size());
  if (entries == 0) return intervals;

  const PoolMatrices covariances =
      pool_covariances(fit.system, pools, kLargestPoolWithIntervals, runtime);
  const std::vector<double> excess = excess_variances(data, fit, covariances, level, runtime);
  std::vector<double> with_shift = fit.system.covariance_with_shift(runtime);
  centre(with_shift, pools);
  std::vector<std::vector<std::uint32_t>> pairs_of_pools(pools.members.size());
  for (std::uint32_t at = 0; at < data.pairs.size(); ++at) {
    runtime.poll(4);
    if (fit.system.curvature[at] > 0) pairs_of_pools[pools.of[data.pairs[at].left]].push_back(at);
  }
  const double reach = normal_reach(level);
  for (std::size_t pool = 0; pool < covariances.size(); ++pool) {
    const std::vector<ContenderId>& members = pools.members[pool];
    const std::vector<std::uint32_t>& pairs = pairs_of_pools[pool];
    const bool affords_slices =
        static_cast<double>(pairs.size()) * static_cast<double>(members.size()) <= kMostSliceSteps;
    for (std::size_t at = 0; at < members.size() && !covariances[pool].empty(); ++at) {
      const ContenderId id = members[at];
      const auto row = std::span(covariances[pool]).subspan(at * members.size(), members.size());
      const double added = excess[id] + (with_shift[id] * with_shift[id] / with_shift.back());
      double below = 1;
      double above = 1;
      if (affords_slices && reach * std::sqrt(row[at]) > 0.25) {
        const PosteriorSlice slice(data, fit, pairs, row, at, reach);
        runtime.poll(pairs.size() + (64 * slice.size()));
        below = slice.share_to_keep(-1);
        above = slice.share_to_keep(1);
      }
      const double half_width = reach * std::sqrt(std::max(0.0, row[at]) + added);
      intervals[id] = {fit.scores[id] - (below * half_width),
                       fit.scores[id] + (above * half_width)};
    }
  }
  return intervals;
}

}  // namespace crowd::comparisons
