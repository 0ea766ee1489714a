#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/quality/leave_one_out.h"

namespace crowd {

// A worker who swaps classes or reverses a scale can be right as often as chance. These are the
// `suspects` whose answers follow the true class all the same.
std::vector<WorkerId> find_inverted_workers(const Votes& votes, const LeaveOneOut& model,
                                            std::span<const WorkerId> suspects, Runtime& runtime);

}  // namespace crowd
