#pragma once

#include <algorithm>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// The items, cut by the data alone into runs that are short enough to go without a poll.
class ItemRuns {
 public:
  // `steps_per_vote` is 1 for a pass over weights, and the classes for one over confusion matrices.
  explicit ItemRuns(const Votes& votes, std::size_t steps_per_vote = 1)
      : boundaries_(votes.split_evenly(
            1 + (votes.size() * std::max<std::size_t>(steps_per_vote, 8) / kStepsPerRun))) {}

  std::size_t size() const { return boundaries_.size() - 1; }
  ItemId begin(std::size_t run) const { return boundaries_[run]; }
  ItemId end(std::size_t run) const { return boundaries_[run + 1]; }

  // Calls body(run, begin, end) for every run, in parallel.
  template <class Body>
  void for_each(Runtime& runtime, const Body& body) const {
    runtime.parallel_for(size(), [&](std::size_t run) { body(run, begin(run), end(run)); });
  }

 private:
  static constexpr std::size_t kStepsPerRun = 1 << 19;

  std::vector<ItemId> boundaries_;
};

}  // namespace crowd
