#include "core/kinds/classes/model/tie_breakers.h"

#include <algorithm>

#include "core/kinds/classes/model/item_tally.h"

namespace crowd {

std::vector<bool> find_tie_breakers(const Votes& votes, Runtime& runtime) {
  constexpr std::uint32_t kFewestTies = 5;
  std::vector<std::uint32_t> on_ties(votes.workers());
  const Votes unpinned = votes.with_gold({});
  ItemTally tally(votes.classes());
  double unanimous_pairs = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(votes.on(item).size());
    const auto on_item = votes.on(item);
    unanimous_pairs += on_item.size() == 2 && on_item[0].label == on_item[1].label ? 1 : 0;
    if (on_item.size() != 3) continue;
    tally.count(unpinned, item, [](const Vote&) { return 1.0; });
    for (const auto [worker, label] : on_item) {
      // The other two differ unless all three agree or this vote alone is odd.
      on_ties[worker] += tally[label] == 2 || tally.named().size() == 3 ? 1 : 0;
    }
  }
  // In this design the items on which the first two agree get no third vote.
  if (3 * unanimous_pairs < votes.items()) return {};
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  std::vector<bool> found(votes.workers());
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    found[worker] = on_ties[worker] >= kFewestTies && on_ties[worker] >= 0.9 * counts[worker];
  }
  if (std::ranges::count(found, true) == 0) found.clear();
  return found;
}

}  // namespace crowd
