#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "core/kinds/common/answers.h"

namespace crowd::tags {

using TagId = std::uint32_t;

// Sorted sets of tags, in one array.
struct TagSets {
  std::vector<std::uint32_t> starts{0};
  std::vector<TagId> tags;

  // Sorts the tags that were added since the last set, and drops their repeats.
  void end_set() {
    const auto first = tags.begin() + static_cast<std::ptrdiff_t>(starts.back());
    std::sort(first, tags.end());
    tags.erase(std::unique(first, tags.end()), tags.end());
    starts.push_back(static_cast<std::uint32_t>(tags.size()));
  }
  std::span<const TagId> operator[](std::size_t set) const {
    return std::span(tags).subspan(starts[set], starts[set + 1] - starts[set]);
  }
  // The set's places in `tags`.
  auto places(std::size_t set) const { return std::views::iota(starts[set], starts[set + 1]); }
  bool has(std::size_t set, TagId tag) const {
    return std::ranges::binary_search((*this)[set], tag);
  }
};

// A vote is all that one worker ticked on one item, which may be nothing. A pair is an item and a
// tag that someone ticked on it.
struct Ticks {
  const Answers& answers;
  ValueList tags = {};  // In class order.

  std::vector<std::uint32_t> vote_starts = {0};  // By item.
  std::vector<WorkerId> workers = {};            // By vote.
  TagSets votes = {};
  TagSets pairs = {};                            // By item.
  std::vector<std::uint32_t> pair_of_tick = {};  // For each of votes.tags, its place in pairs.tags.
  std::vector<std::uint32_t> ticks_of_pair = {};
  TagSets gold = {};  // By item.

  ItemId items() const { return static_cast<ItemId>(answers.items.size()); }
  auto votes_on(ItemId item) const {
    return std::views::iota(vote_starts[item], vote_starts[item + 1]);
  }
  std::uint32_t voters(ItemId item) const { return vote_starts[item + 1] - vote_starts[item]; }
  std::uint32_t ticks_on(ItemId item) const {
    return votes.starts[vote_starts[item + 1]] - votes.starts[vote_starts[item]];
  }
  std::optional<std::uint32_t> find_pair(ItemId item, TagId tag) const {
    const auto own = pairs[item];
    const auto found = std::ranges::lower_bound(own, tag);
    if (found == own.end() || *found != tag) return std::nullopt;
    return pairs.starts[item] + static_cast<std::uint32_t>(found - own.begin());
  }
  bool has_gold(ItemId item) const { return answers.gold.has(item); }
};

// Adds what is wrong to the answers' problems.
Ticks read_ticks(Answers& answers, const Options& options, Runtime& runtime);

}  // namespace crowd::tags
