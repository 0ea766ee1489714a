#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"

// Clones are workers who nearly always give the same answer, also when it is wrong.
namespace crowd {

// With fewer items than this, neither a worker nor a pair is judged.
constexpr std::uint32_t kFewestToJudge = 10;

// Per worker, the lowest id in its group of clones, else its own. Workers who agree only because
// they are right stay apart. It reads the votes alone, so no method or gold changes the answer.
std::vector<WorkerId> find_clones(const Votes& votes, Runtime& runtime);

// One vote per item and group, where worker w belongs to leaders[w] (empty: to itself): the group's
// commonest answer there.
Votes one_vote_per_group(const Votes& votes, std::span<const WorkerId> leaders, Runtime& runtime);

}  // namespace crowd
