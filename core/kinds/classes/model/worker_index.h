#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// The votes again, grouped by worker and in item order. Built only by the code that needs it.
class WorkerIndex {
 public:
  struct Answer {
    ItemId item;
    ClassId label;
  };

  WorkerIndex(const Votes& votes, Runtime& runtime);

  std::span<const Answer> of(WorkerId worker) const {
    return std::span(answers_).subspan(starts_[worker], starts_[worker + 1] - starts_[worker]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Answer> answers_;
};

}  // namespace crowd
