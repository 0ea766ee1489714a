#pragma once

#include <functional>

#include "core/base/options.h"
#include "core/engine/source_table.h"
#include "core/kinds/classes/input/collector.h"
#include "core/kinds/classes/input/columns.h"

// From the rows of each layout to votes.
namespace crowd {

// `rules` with what the source's columns add, such as the classes of layout=counts.
ReadingRules rules_for(SourceTable& source, const VoteColumns& columns, const Options& options,
                       ReadingRules rules);

struct VoteScan {
  SourceTable& source;
  const VoteColumns& columns;
  const Options& options;
  const ReadingRules& rules;
  Runtime& runtime;
  // The collector of a value of by=. Without that option it is asked once, for NULL.
  std::function<Collector&(const Value& key)> collector_for;
};

// Hands every vote to its collector. Returns the number of header rows among them.
std::uint64_t scan_votes(const VoteScan& scan, InputProblems& problems);

}  // namespace crowd
