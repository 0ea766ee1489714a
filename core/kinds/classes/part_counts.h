#pragma once

#include <string>
#include <vector>

#include "core/engine/source_table.h"
#include "core/kinds/classes/result.h"

// dawid_skene on a table that is split by item. Each round, every part reports its expected counts
// as rows of crowd_counts. Whoever holds the parts adds them up, and hands them back as totals=.
namespace crowd {

// One part's counts in one round. Round 0 counts the vote shares.
struct PartCounts {
  std::int64_t round = 0;
  bool is_last = false;
  // The classes' counts, then the part's share of the objective, and its votes.
  std::vector<double> shared;
  // For each worker, the confusion counts, then for each label whether it was ever contradicted.
  std::vector<double> by_worker;
};

// The round that follows the group's totals, or round 0 if it has none.
PartCounts count_part(const Group& group, const Options& options, Runtime& runtime);

// Gives the group the parameters that the last two rounds in `totals` lead to: those for the next
// round, or else those that label the votes.
void apply_totals(SourceTable& totals, const Request& request, bool labels, Group& group,
                  Runtime& runtime);

}  // namespace crowd
