#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/quality/panel.h"

namespace crowd {

// A worker who swaps classes or reverses a scale can be right as often as chance. These are the
// `suspects` whose answers follow the true class all the same.
std::vector<WorkerId> find_swappers(const Votes& votes, const Panel& panel,
                                    std::span<const WorkerId> suspects, Runtime& runtime);

}  // namespace crowd
