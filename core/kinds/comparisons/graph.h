#pragma once

#include <span>
#include <vector>

#include "core/kinds/comparisons/verdicts.h"

// Questions about who met whom. A Pair is an arc from its left to its right.
namespace crowd::comparisons {

Pools find_pools(std::span<const Pair> pairs, std::size_t contenders, Runtime& runtime);

bool has_cycle(std::span<const Pair> arcs, std::size_t contenders, Runtime& runtime);

// By pool: whether the arcs lead from every member to every other.
std::vector<bool> strongly_connected(std::span<const Pair> arcs, const Pools& pools,
                                     Runtime& runtime);

}  // namespace crowd::comparisons
