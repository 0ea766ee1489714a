#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/kinds/classes/model/votes.h"

namespace crowd {

// The votes again, grouped by worker and in item order. Built only by the code that needs it.
class WorkerIndex {
 public:
  struct Answer {
    ItemId item;
    ClassId label;
  };

  WorkerIndex(const Votes& votes, Runtime& runtime)
      : starts_(votes.count_by_worker()), answers_(votes.size()) {
    starts_.push_back(0);
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    std::vector<std::uint32_t> next = starts_;
    for (ItemId item = 0; item < votes.items(); ++item) {
      runtime.poll(1);
      for (const Vote& vote : votes.on(item)) answers_[next[vote.worker]++] = {item, vote.label};
    }
  }

  std::span<const Answer> of(WorkerId worker) const {
    return std::span(answers_).subspan(starts_[worker], starts_[worker + 1] - starts_[worker]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Answer> answers_;
};

}  // namespace crowd
