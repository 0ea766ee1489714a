#pragma once

#include <cstdint>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"

namespace crowd {

// A worker's votes on the items with a known answer, pinned or not.
struct GoldRecord {
  std::uint32_t votes = 0;
  std::uint32_t right = 0;

  double share() const { return static_cast<double>(right) / votes; }
};

std::vector<GoldRecord> gold_records(const Dataset& data, Runtime& runtime);
// On the pinned items alone.
std::vector<GoldRecord> pin_records(const Votes& votes, Runtime& runtime);

}  // namespace crowd
