#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "core/kinds/classes/model/votes.h"

// The probabilities that voters state, as the option probability reads them.
namespace crowd {

struct StatedVote {
  WorkerId worker;
  ClassId label;
  float probability;  // NaN for a plain vote.

  bool is_plain() const { return std::isnan(probability); }
};

// Every voter's answer to every item of some Votes, sorted as those are. One voter's rows on an
// item are all plain, or they name different classes and add up to at most 1; the classes that they
// do not name share the rest evenly.
struct Statements {
  std::vector<std::uint32_t> starts{0};
  std::vector<StatedVote> rows;
  std::optional<WorkerId> anonymous;  // Each of this worker's rows is another voter's.
  // Whether some answer is a single probability below a half. With two classes, its vote then
  // depends on the worker's other rows.
  bool has_low_score = false;

  std::span<const StatedVote> on(ItemId item) const {
    return std::span(rows).subspan(starts[item], starts[item + 1] - starts[item]);
  }
  void end_item() { starts.push_back(static_cast<std::uint32_t>(rows.size())); }

  // Those of some items, in their order, by the workers for whom keeps(item, worker) holds.
  template <class Keeps>
  std::shared_ptr<const Statements> select(std::span<const ItemId> items,
                                           const Keeps& keeps) const {
    auto part = std::make_shared<Statements>();
    part->anonymous = anonymous;
    for (const ItemId item : items) {
      for (const StatedVote& row : on(item)) {
        if (keeps(item, row.worker)) part->rows.push_back(row);
      }
      part->end_item();
    }
    return part;
  }

  // Calls visit(rows) for each distribution on the item, and for each plain vote.
  template <class Visit>
  void for_each_answer(ItemId item, const Visit& visit) const {
    for (auto rest = on(item); !rest.empty();) {
      const StatedVote& first = rest.front();
      std::size_t size = 1;
      while (size < rest.size() && rest[size].worker == first.worker && !first.is_plain() &&
             first.worker != anonymous) {
        ++size;
      }
      visit(rest.first(size));
      rest = rest.subspan(size);
    }
  }
};

// Evens out the evidence of an item's equal votes, which anonymous voters cannot be told apart in.
inline void share_among_equal_votes(std::span<const Vote> on_item, std::span<double> evidence) {
  for (auto run = on_item.begin(); run != on_item.end();) {
    const auto end = std::upper_bound(run, on_item.end(), *run);
    const auto own = evidence.subspan(run - on_item.begin(), end - run);
    std::ranges::fill(
        own, std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size()));
    run = end;
  }
}

// The probability of each class that an answer does not name.
inline double unnamed_probability(std::span<const StatedVote> answer, std::uint32_t classes) {
  if (answer.front().is_plain() || answer.size() >= classes) return 0;
  double rest = 1;
  for (const StatedVote& row : answer) rest -= row.probability;
  return std::max(rest, 0.0) / static_cast<double>(classes - answer.size());
}

}  // namespace crowd
