#include "core/kinds/classes/quality/overlap.h"

#include <algorithm>
#include <utility>

#include "core/kinds/classes/model/worker_index.h"
#include "core/port/cpu.h"

namespace crowd {

void for_each_overlap(const Votes& votes, std::uint32_t fewest, Runtime& runtime,
                      const OverlapVisitor& visit) {
  const WorkerIndex index(votes, runtime);
  std::vector<std::uint32_t> counts(votes.workers());
  std::vector<std::uint32_t> ends(votes.workers());
  std::vector<WorkerId> partners;
  std::vector<std::pair<WorkerId, SharedItem>> meetings;
  std::vector<SharedItem> shared;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(1);
    if (index.of(worker).size() < fewest) continue;
    // A counting sort of this worker's meetings by partner.
    meetings.clear();
    partners.clear();
    const auto answers = index.of(worker);
    for (std::size_t at = 0; at < answers.size(); ++at) {
      runtime.poll(1);
      if (at + 16 < answers.size()) prefetch_read(&votes.starts()[answers[at + 16].item]);
      if (at + 8 < answers.size()) prefetch_read(&votes.on(answers[at + 8].item).back());
      const auto [item, label] = answers[at];
      for (const Vote* other = &votes.on(item).back(); other->worker > worker; --other) {
        runtime.poll(1);
        meetings.emplace_back(other->worker, SharedItem{item, label, other->label});
        if (counts[other->worker]++ == 0) partners.push_back(other->worker);
      }
    }
    std::erase_if(partners, [&](WorkerId partner) {
      if (counts[partner] < fewest) counts[partner] = 0;
      return counts[partner] == 0;
    });
    if (partners.empty()) continue;
    std::ranges::sort(partners);
    std::uint32_t total = 0;
    for (const WorkerId partner : partners) {
      ends[partner] = std::exchange(total, total + counts[partner]);
    }
    shared.resize(total);
    for (const auto& [partner, meeting] : meetings) {
      if (counts[partner] > 0) shared[ends[partner]++] = meeting;
    }
    for (const WorkerId partner : partners) {
      const std::uint32_t count = std::exchange(counts[partner], 0);
      runtime.poll(128 * std::size_t{count});
      visit(worker, partner, std::span(shared).subspan(ends[partner] - count, count));
    }
  }
}

bool overlaps_are_cheap(const Votes& votes) {
  double meetings = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    const auto count = static_cast<double>(votes.on(item).size());
    meetings += count * (count - 1) / 2;
  }
  return meetings <= 1e8 + (20 * static_cast<double>(votes.size()));
}

double share_agreeing(std::span<const SharedItem> shared) {
  const auto alike = [](const SharedItem& item) { return item.first == item.second; };
  return static_cast<double>(std::ranges::count_if(shared, alike)) /
         static_cast<double>(shared.size());
}

}  // namespace crowd
