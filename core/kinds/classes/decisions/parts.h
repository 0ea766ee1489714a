#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"

namespace crowd {

// The items with one value of per=, or all of them.
struct Part {
  Value key;                  // Points into the Dataset.
  std::vector<ItemId> items;  // In order.
};

// In key order. A source without items has none.
std::vector<Part> parts_of(const Dataset& data, Runtime& runtime);

// Whether gold or the reference workers answer the item. The latter may tie.
bool is_checked(const Dataset& data, ItemId item);

// The first `count` of `items` in the seeded order of crowd_sample. An item's place depends only
// on its key, or on its task's under pair=, so more items or other votes never reshuffle a sample.
std::vector<ItemId> draw_sample(const Dataset& data, std::span<const ItemId> items,
                                std::size_t count, std::uint64_t seed, Runtime& runtime);

}  // namespace crowd
