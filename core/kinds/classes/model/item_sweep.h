#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"
#include "core/port/aligned.h"

namespace crowd {

// A repeatable, interruptible pass over the items that adds up a table, such as a few sums per
// worker. The items are cut into lanes by the data alone, so threads do not change the sums.
class ItemSweep {
 public:
  // Adds the share of items [begin, end) to the table. It may also write to those items' own rows.
  using Visit = std::function<void(ItemId begin, ItemId end, double* table)>;

  // The table has `cells` numbers, of which a vote touches about `cells_per_vote`.
  ItemSweep(Votes votes, std::size_t cells, std::size_t cells_per_vote, Runtime& runtime);

  // The table starts at zero, and lasts until the next run.
  std::span<const double> run(const Visit& visit);

  // An upper bound on the memory of a sweep.
  static double bytes(double votes, double cells, double cells_per_vote);

 private:
  Votes votes_;
  std::size_t cells_;
  std::size_t votes_per_poll_;
  Runtime& runtime_;
  std::vector<AlignedVector<double>> tables_;
  std::vector<ItemId> boundaries_;
};

// The same pass without a table: visit(begin, end).
template <class Visit>
void for_item_runs(const Votes& votes, std::size_t cells_per_vote, Runtime& runtime,
                   const Visit& visit) {
  ItemSweep(votes, 0, cells_per_vote, runtime).run([&](ItemId begin, ItemId end, double*) {
    visit(begin, end);
  });
}

}  // namespace crowd
