#include "core/kinds/classes/model/worker_index.h"

#include <numeric>

namespace crowd {

WorkerIndex::WorkerIndex(const Votes& votes, Runtime& runtime)
    : starts_(votes.count_by_worker()), answers_(votes.size()) {
  starts_.push_back(0);
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
  std::vector<std::uint32_t> next = starts_;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    for (const Vote& vote : votes.on(item)) answers_[next[vote.worker]++] = {item, vote.label};
  }
}

}  // namespace crowd
