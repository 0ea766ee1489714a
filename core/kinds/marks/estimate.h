#pragma once

#include <optional>
#include <vector>

#include "core/base/options.h"
#include "core/kinds/marks/marks.h"

namespace crowd::marks {

// What stands behind a mark of the consensus.
struct Support {
  double confidence = 1;
  std::uint32_t agreeing = 0;
  ItemId item = 0;
  std::array<double, 2> size{};  // As the source or the gold states it, where it does.
};

struct Estimate {
  MarkLists marks;               // By item.
  std::vector<Support> support;  // One for each of them.
  std::vector<double> weights;   // By worker. Empty if all count alike.
  bool is_pinned = false;        // Items with gold hold that.
  int rounds = 0;
  std::vector<std::string> notes;
};

// By the options method and nested.
Estimate estimate_marks(const MarkTable& table, const Options& options, bool pins_gold,
                        Runtime& runtime);

}  // namespace crowd::marks
