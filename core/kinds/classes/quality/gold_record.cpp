#include "core/kinds/classes/quality/gold_record.h"

#include "core/kinds/classes/input/reference.h"

namespace crowd {
namespace {

template <class GoldOf>
std::vector<GoldRecord> count_records(const Votes& votes, const GoldOf& gold_of, Runtime& runtime) {
  std::vector<GoldRecord> records(votes.workers());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const ClassId gold = gold_of(item);
    if (gold == kNoClass && votes.reference() == nullptr) continue;
    for (const auto [worker, label] : votes.on(item)) {
      runtime.poll(1);
      const ClassId answer = answer_for(votes, item, worker, gold);
      if (answer == kNoClass) continue;
      ++records[worker].votes;
      records[worker].right += label == answer ? 1 : 0;
    }
  }
  return records;
}

}  // namespace

std::vector<GoldRecord> gold_records(const Dataset& data, Runtime& runtime) {
  return count_records(data.votes, [&](ItemId item) { return data.gold_of(item); }, runtime);
}

std::vector<GoldRecord> pin_records(const Votes& votes, Runtime& runtime) {
  return count_records(votes, [&](ItemId item) { return votes.gold(item); }, runtime);
}

}  // namespace crowd
