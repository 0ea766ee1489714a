#pragma once

#include <optional>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// Votes grouped by item, in the source's order within each.
struct GroupedVotes {
  std::vector<std::uint32_t> starts;
  std::vector<Vote> votes;
  std::vector<double> times;         // Per vote under Repeats::latest, else empty.
  std::vector<float> probabilities;  // Per vote under the option probability, else empty.
};

struct RepeatReport {
  std::uint64_t extra_rows = 0;  // Beyond a worker's first on an item.
  ItemId first_item = 0;
  WorkerId first_worker = 0;
  bool met_unreadable_time = false;
  // The cases of a worker with several rows on an item, by whether any two have one label.
  std::uint64_t with_equal = 0;
  std::uint64_t all_different = 0;
};

// Sorts each item's votes and applies the rule to every worker but `anonymous`.
RepeatReport resolve_repeats(GroupedVotes& grouped, Repeats rule, std::optional<WorkerId> anonymous,
                             Runtime& runtime);

}  // namespace crowd
