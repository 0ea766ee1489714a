#include "core/kinds/comparisons/graph.h"

#include <numeric>

namespace crowd::comparisons {
namespace {

enum class Direction : std::uint8_t { forward, backward, both };

class Neighbours {
 public:
  Neighbours(std::span<const Pair> arcs, std::size_t contenders, Direction direction,
             Runtime& runtime)
      : starts_(contenders + 1), is_reached_(contenders), runtime_(runtime) {
    const auto for_each_arc = [&](const auto& visit) {
      for (const Pair& arc : arcs) {
        runtime.poll(4);
        if (direction != Direction::backward) visit(arc.left, arc.right);
        if (direction != Direction::forward) visit(arc.right, arc.left);
      }
    };
    for_each_arc([&](ContenderId from, ContenderId) { ++starts_[from]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    targets_.resize(starts_.back());
    for_each_arc([&](ContenderId from, ContenderId to) { targets_[--starts_[from]] = to; });
  }

  std::span<const ContenderId> of(ContenderId from) const {
    return std::span(targets_).subspan(starts_[from], starts_[from + 1] - starts_[from]);
  }

  // All that `start` leads to, itself included, but for those that an earlier call returned.
  std::vector<ContenderId> reach(ContenderId start) {
    if (is_reached_[start]) return {};
    is_reached_[start] = true;
    std::vector<ContenderId> reached{start};
    for (std::size_t at = 0; at < reached.size(); ++at) {
      runtime_.poll(of(reached[at]).size());
      for (const ContenderId next : of(reached[at])) {
        if (!is_reached_[next]) reached.push_back(next);
        is_reached_[next] = true;
      }
    }
    return reached;
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<ContenderId> targets_;
  std::vector<bool> is_reached_;
  Runtime& runtime_;
};

}  // namespace

Pools find_pools(std::span<const Pair> pairs, std::size_t contenders, Runtime& runtime) {
  Neighbours neighbours(pairs, contenders, Direction::both, runtime);
  Pools pools{{}, std::vector(contenders, Pools::kNone), std::vector(contenders, 0U)};
  for (ContenderId start = 0; start < contenders; ++start) {
    std::vector<ContenderId> members = neighbours.reach(start);
    if (members.size() > 1) pools.members.push_back(std::move(members));
  }
  std::ranges::sort(pools.members, [&](const auto& one, const auto& other) {
    runtime.poll(1);
    return one.size() != other.size() ? one.size() > other.size() : one.front() < other.front();
  });
  for (std::uint32_t pool = 0; pool < pools.members.size(); ++pool) {
    for (const ContenderId member : pools.members[pool]) pools.of[member] = pool;
    pools.members[pool].clear();
  }
  for (ContenderId id = 0; id < contenders; ++id) {
    runtime.poll(2);
    if (pools.of[id] == Pools::kNone) continue;
    std::vector<ContenderId>& members = pools.members[pools.of[id]];
    pools.place[id] = static_cast<std::uint32_t>(members.size());
    members.push_back(id);
  }
  return pools;
}

// Kahn 1962: take away those that no arc leads to, until none or only cycles are left.
bool has_cycle(std::span<const Pair> arcs, std::size_t contenders, Runtime& runtime) {
  const Neighbours neighbours(arcs, contenders, Direction::forward, runtime);
  std::vector<std::uint32_t> incoming(contenders);
  for (const Pair& arc : arcs) ++incoming[arc.right];
  std::vector<ContenderId> taken;
  for (ContenderId id = 0; id < contenders; ++id) {
    if (incoming[id] == 0) taken.push_back(id);
  }
  for (std::size_t at = 0; at < taken.size(); ++at) {
    runtime.poll(neighbours.of(taken[at]).size());
    for (const ContenderId next : neighbours.of(taken[at])) {
      if (--incoming[next] == 0) taken.push_back(next);
    }
  }
  return taken.size() < contenders;
}

std::vector<bool> strongly_connected(std::span<const Pair> arcs, const Pools& pools,
                                     Runtime& runtime) {
  std::vector<bool> connected(pools.members.size(), true);
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    Neighbours neighbours(arcs, pools.of.size(), direction, runtime);
    for (std::size_t pool = 0; pool < connected.size(); ++pool) {
      const std::vector<ContenderId>& members = pools.members[pool];
      if (neighbours.reach(members.front()).size() < members.size()) connected[pool] = false;
    }
  }
  return connected;
}

}  // namespace crowd::comparisons
