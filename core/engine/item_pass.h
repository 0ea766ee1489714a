#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/port/memory.h"

// Parallel passes over items. The items are cut into parts by the data alone, so the number of
// threads never changes a result.
namespace crowd {

using ItemId = std::uint32_t;
using WorkerId = std::uint32_t;
// Where each item's votes begin, and then the number of votes. It must outlive its users here.
using ItemStarts = std::span<const std::uint32_t>;

// The items, cut into consecutive parts with about equally many votes.
class ItemParts {
 public:
  ItemParts(ItemStarts starts, std::size_t parts);
  // Parts so short that they need no poll, if a vote takes about `work_per_vote` operations.
  static ItemParts short_parts(ItemStarts starts, std::size_t work_per_vote = 1) {
    return {starts, 1 + (starts.back() * std::max<std::size_t>(work_per_vote, 8) / (1 << 19))};
  }

  std::size_t size() const { return bounds_.size() - 1; }
  ItemId begin(std::size_t part) const { return bounds_[part]; }
  ItemId end(std::size_t part) const { return bounds_[part + 1]; }

  // Calls body(part, begin, end) for every part, in parallel.
  template <class Body>
  void for_each(Runtime& runtime, const Body& body) const {
    runtime.parallel_for(size(), [&](std::size_t part) { body(part, begin(part), end(part)); });
  }

  // Goes through one long part by calls of body(begin, end), polling every `votes_per_poll` votes.
  template <class Body>
  void walk(std::size_t part, std::size_t votes_per_poll, Runtime& runtime,
            const Body& body) const {
    const ItemStarts starts = starts_.first(end(part));
    for (ItemId first = begin(part); first < starts.size(); runtime.poll()) {
      const auto last = static_cast<ItemId>(
          std::ranges::lower_bound(starts, starts[first] + votes_per_poll) - starts.begin());
      body(first, last);
      first = last;
    }
  }

 private:
  ItemStarts starts_;
  std::vector<ItemId> bounds_;
};

// How many parts to use when each has sums of its own: 1, 2, 4 or 8, with `least_votes` each.
std::size_t lane_count(double votes, double least_votes);

// Calls body(begin, end) on short ranges of items, in parallel.
template <class Body>
void for_item_ranges(ItemStarts starts, std::size_t work_per_vote, Runtime& runtime,
                     const Body& body) {
  ItemParts::short_parts(starts, 2 * (8 + work_per_vote))
      .for_each(runtime, [&](std::size_t /*part*/, ItemId begin, ItemId end) { body(begin, end); });
}

// A repeatable pass that adds up a table, such as a few sums per worker. Each part, or "lane",
// fills its own table, and the tables are added in order.
class ItemSweep {
 public:
  // Adds the share of items [begin, end) to the table. It may also write to those items' own rows.
  using Visit = std::function<void(ItemId begin, ItemId end, double* table)>;

  // The table has `cells` numbers, of which a vote touches about `cells_per_vote`.
  ItemSweep(ItemStarts starts, std::size_t cells, std::size_t cells_per_vote, Runtime& runtime);

  // Returns the table, which starts at zero and lasts until the next run.
  std::span<const double> run(const Visit& visit);

  // An upper bound on the memory of a sweep.
  static double bytes(double votes, double cells, double cells_per_vote);

 private:
  std::size_t cells_;
  std::size_t votes_per_poll_;
  Runtime& runtime_;
  std::vector<AlignedVector<double>> tables_;
  ItemParts lanes_;
};

}  // namespace crowd
