#pragma once

#include <span>
#include <vector>

#include "core/base/runtime.h"
#include "core/data/votes.h"

namespace crowd {

// Per worker, the lowest id among the workers who copy one another with it, else its own. Workers
// who agree only because they are right stay apart. Empty if nobody copies.
std::vector<WorkerId> find_clones(const Votes& votes, Runtime& runtime);

// The votes with each group speaking once per item, under its lowest id: its commonest answer, or
// each of them on a tie.
Votes merge_clones(const Votes& votes, std::span<const WorkerId> leaders, Runtime& runtime);

}  // namespace crowd
