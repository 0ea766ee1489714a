#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/clones.h"
#include "core/kinds/classes/model/votes.h"

// Which workers answered the same items.
namespace crowd {

struct SharedItem {
  ItemId item;
  ClassId first;  // The answer of the worker with the lower id.
  ClassId second;
};

using OverlapVisitor = std::function<void(WorkerId, WorkerId, std::span<const SharedItem>)>;

// Visits, in order, each pair of workers with at least `fewest` shared items. No worker may have
// two votes on an item. The cost follows the pairs of votes within items.
void for_each_overlap(const Votes& votes, std::uint32_t fewest, Runtime& runtime,
                      const OverlapVisitor& visit);

// Whether that takes at most a few seconds more than reading the votes.
bool overlaps_are_cheap(const Votes& votes);

double share_agreeing(std::span<const SharedItem> shared);

}  // namespace crowd
