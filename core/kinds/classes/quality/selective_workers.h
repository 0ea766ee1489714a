#pragma once

#include <span>

#include "core/kinds/classes/quality/workers.h"

namespace crowd {

// Reassesses, answer by answer, two kinds of worker whose choice of items carries information:
// a rule, which gives one class or abstains, and a screener, whose answer decides whether anyone
// else sees the item. Their votes that nothing checks may all be right or all wrong.
void assess_selective_workers(const Votes& votes, const LeaveOneOut& model,
                              std::span<WorkerQuality> workers, Runtime& runtime);

}  // namespace crowd
