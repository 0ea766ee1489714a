#include "core/quality/gold_record.h"

#include "core/data/reference.h"

namespace crowd {

std::vector<GoldRecord> gold_records(const Dataset& data, Runtime& runtime) {
  const Votes& votes = data.votes;
  std::vector<GoldRecord> records(votes.workers());
  if (data.gold.empty() && votes.reference() == nullptr) return records;
  std::size_t step = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    for (const auto [worker, label] : votes.on(item)) {
      runtime.poll_at(step++);
      const ClassId answer = answer_for(votes, item, worker, data.gold_of(item));
      if (answer == kNoClass) continue;
      ++records[worker].votes;
      records[worker].right += label == answer ? 1 : 0;
    }
  }
  return records;
}

}  // namespace crowd
