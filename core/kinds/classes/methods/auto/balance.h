#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// Each class's share of the votes.
std::vector<double> label_shares(const Votes& votes);

// How unequal the classes are, judged from the votes without a fit: 0 where they are equally
// common, strays aside, and 1 where one holds every item. For two classes with shares p and 1 - p
// it estimates (2p - 1)^2. It takes memory for workers x classes numbers.
double measure_imbalance(const Votes& votes, Runtime& runtime);

// Each class's share of the items, as the pins and a vote with these weights decide them. No share
// is 0.
std::vector<double> winning_shares(const Votes& votes, std::span<const double> weights,
                                   Runtime& runtime);

}  // namespace crowd
