#pragma once

#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"

// A tie-breaker is asked only where the other voters are split. Nothing checks such a vote: it
// agrees with one side whether it is right or a guess.
namespace crowd {

// Per worker, whether it is one; empty if nobody is.
std::vector<bool> find_tie_breakers(const Votes& votes, Runtime& runtime);

}  // namespace crowd
