// The share of its verdicts that a contender won, whoever it met. The interval is Wilson's, on as
// many verdicts as the design effect leaves (Korn and Graubard 1998).

#include <numeric>

#include "core/kinds/comparisons/clusters.h"
#include "core/kinds/comparisons/intervals.h"
#include "core/math/distributions.h"
#include "core/math/wilson.h"

namespace crowd::comparisons {
namespace {

// By contender: the sum of the clusters' squared residuals.
std::vector<double> sum_clusters(const Comparisons& data, std::span<const double> rates,
                                 Clustering clustering, ClusterSums& sums, Runtime& runtime) {
  std::vector<double> squares(rates.size());
  const auto add = [&](const Verdict& verdict, bool is_in_cluster) {
    runtime.poll(8);
    const auto [left, right] = data.pairs[verdict.pair];
    const double share = left_share(verdict.outcome);
    for (const auto& [id, won] : {std::pair(left, share), {right, 1 - share}}) {
      const double residual = won - rates[id];
      is_in_cluster ? sums.add(id, residual, 1) : sums.add_alone(id, 1);
      squares[id] += is_in_cluster ? 0 : residual * residual;
    }
  };
  const auto close_cluster = [&] {
    for (const ContenderId id : sums.present())
      squares[id] += sums.residual(id) * sums.residual(id);
    sums.close_cluster();
  };
  if (clustering == Clustering::by_prompt) {
    for (ItemId item = 0; item < data.answers.items.size(); ++item) {
      for (const Verdict& verdict : data.on(item)) add(verdict, data.is_prompt(item));
      close_cluster();
    }
    return squares;
  }
  std::vector<std::uint32_t> ends(data.judges() + 1);
  for (const Verdict& verdict : data.verdicts) ++ends[verdict.judge + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Verdict> by_judge(data.verdicts.size());
  for (const Verdict& verdict : data.verdicts) {
    runtime.poll(4);
    by_judge[ends[verdict.judge]++] = verdict;
  }
  for (std::uint32_t judge = 0, at = 0; judge < data.judges(); ++judge) {
    for (; at < ends[judge]; ++at) add(by_judge[at], judge != data.answers.anonymous);
    close_cluster();
  }
  return squares;
}

}  // namespace

std::vector<double> win_rates(const Comparisons& data) {
  std::vector<double> rates;
  rates.reserve(data.records.size());
  for (const Record& record : data.records) {
    rates.push_back((record.wins + (0.5 * record.ties)) / std::max(1U, record.size()));
  }
  return rates;
}

std::vector<std::optional<Interval>> win_rate_intervals(const Comparisons& data, double level,
                                                        Runtime& runtime) {
  const std::vector<double> rates = win_rates(data);
  std::vector<double> effects(rates.size(), 1);
  for (const Clustering clustering : {Clustering::by_prompt, Clustering::by_judge}) {
    if (!has_clusters(data, clustering)) continue;
    ClusterSums sums(rates.size());
    const std::vector<double> squares = sum_clusters(data, rates, clustering, sums, runtime);
    for (const std::vector<ContenderId>& members : data.pools.members) {
      std::vector<double> ratios;
      for (const ContenderId id : members) {
        const double plain = data.records[id].size() * rates[id] * (1 - rates[id]);
        ratios.push_back(plain > 0 ? squares[id] / plain : 0);
      }
      const std::vector<double> own =
          design_effects(members, ratios, sums, clustering, level, runtime);
      for (std::size_t at = 0; at < members.size(); ++at) {
        effects[members[at]] = std::max(effects[members[at]], own[at]);
      }
    }
  }
  const double reach = normal_reach(level);
  std::vector<std::optional<Interval>> intervals(rates.size());
  for (ContenderId id = 0; id < rates.size(); ++id) {
    runtime.poll(16);
    const double trials = data.records[id].size() / effects[id];
    if (trials == 0) continue;
    intervals[id] = {wilson_bound(rates[id], trials, -1, reach),
                     wilson_bound(rates[id], trials, 1, reach)};
  }
  return intervals;
}

}  // namespace crowd::comparisons
