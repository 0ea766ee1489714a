#pragma once

#include <span>

#include "core/kinds/classes/quality/workers.h"

namespace crowd {

// Voters who share their errors vouch for one another, however many items there are. A random
// sample of gold shows by how much, and `workers` move to their record on it as far as it does.
void correct_by_random_gold(const Votes& votes, std::span<WorkerQuality> workers, Runtime& runtime);

}  // namespace crowd
