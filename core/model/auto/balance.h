#pragma once

#include <vector>

#include "core/base/runtime.h"
#include "core/data/votes.h"

namespace crowd {

// Each class's share of the votes.
std::vector<double> label_shares(const Votes& votes);

// How unequal the classes are, judged from the votes without a fit.
struct Balance {
  // Per class: 1, or less for one with under a quarter of an even share of the votes.
  std::vector<double> support;
  // 0 where the supported classes are equally common, and 1 where one holds every item. For two
  // classes with shares p and 1 - p it estimates (2p - 1)^2.
  double imbalance = 0;
};

Balance measure_balance(const Votes& votes, Runtime& runtime);

}  // namespace crowd
