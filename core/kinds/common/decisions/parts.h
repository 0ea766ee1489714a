#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/engine/item_pass.h"
#include "core/ingest/item_columns.h"

namespace crowd {

// The items that a sample is drawn from.
struct SamplingFrame {
  const ValueList& items;
  const ItemGroups* parts;                 // Null without per=.
  const ItemGroups* tasks;                 // Null without pair=.
  std::function<bool(ItemId)> is_checked;  // Whether its true answer is known.
};

// The items with one value of per=, or all of them.
struct Part {
  Value key;                  // Points into the frame.
  std::vector<ItemId> items;  // In order.
};

// In key order. A source without items has none.
std::vector<Part> parts_of(const SamplingFrame& frame, Runtime& runtime);

// The first `count` of `items` in the seeded order of crowd_sample. An item's place depends only
// on its key, or on its task's under pair=, so more items or other votes never reshuffle a sample.
std::vector<ItemId> draw_sample(const SamplingFrame& frame, std::span<const ItemId> items,
                                std::size_t count, std::uint64_t seed, Runtime& runtime);

}  // namespace crowd
