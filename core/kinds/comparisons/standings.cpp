#include "core/kinds/comparisons/standings.h"

#include <cmath>

namespace crowd::comparisons {
namespace {

void set_ranks(std::span<Standing> pool, Runtime& runtime) {
  std::ranges::sort(pool, [&](const Standing& one, const Standing& other) {
    runtime.poll(1);
    return one.score > other.score;
  });
  for (std::size_t begin = 0, end = 0; begin < pool.size(); begin = end) {
    for (end = begin + 1; end < pool.size(); ++end) {
      if (pool[begin].score - pool[end].score >= kEqualScores) break;
    }
    const std::span<Standing> equal = pool.subspan(begin, end - begin);
    runtime.poll(16 * equal.size());
    std::ranges::sort(equal, {}, &Standing::contender);
    for (Standing& standing : equal) standing.rank = static_cast<std::uint32_t>(begin + 1);
  }
}

void set_rank_ranges(std::span<Standing> pool, Runtime& runtime) {
  std::vector<double> lows;
  std::vector<double> highs;
  for (const Standing& standing : pool) {
    if (!standing.interval) return;
    lows.push_back(standing.interval->low);
    highs.push_back(standing.interval->high);
  }
  for (std::vector<double>* ends : {&lows, &highs}) {
    std::ranges::sort(*ends, [&](double one, double other) {
      runtime.poll(1);
      return one < other;
    });
  }
  for (Standing& standing : pool) {
    runtime.poll(32);
    const auto [low, high] = standing.interval.value_or(Interval());
    standing.rank_best =
        static_cast<std::uint32_t>(1 + (lows.end() - std::ranges::upper_bound(lows, high)));
    standing.rank_worst =
        static_cast<std::uint32_t>(highs.end() - std::ranges::lower_bound(highs, low));
  }
}

}  // namespace

std::vector<Standing> rank_contenders(const Pools& pools, std::span<const double> scores,
                                      std::span<const std::optional<Interval>> intervals,
                                      Runtime& runtime) {
  std::vector<Standing> standings;
  for (const std::vector<ContenderId>& members : pools.members) {
    for (const ContenderId id : members) standings.push_back({id, scores[id] + 0.0, intervals[id]});
    const std::span<Standing> pool = std::span(standings).last(members.size());
    set_ranks(pool, runtime);
    set_rank_ranges(pool, runtime);
  }
  return standings;
}

}  // namespace crowd::comparisons
