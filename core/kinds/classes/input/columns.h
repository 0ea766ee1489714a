#pragma once

#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/engine/source_table.h"

namespace crowd {

// Which columns of a source hold what, under the source's own names. Empty means none.
struct VoteColumns {
  std::string item, worker, label;
  std::vector<std::string> workers;  // Of a wide source.
  std::string by, time, gold;

  // The options that would name these columns.
  Options as_options() const;
};

struct GoldColumns {
  std::string item, label, by;
};

// Both throw a ProblemError that lists the columns and shows the option to pass.
VoteColumns find_vote_columns(SourceTable& source, const Options& options);
GoldColumns find_gold_columns(SourceTable& gold, const VoteColumns& votes);

}  // namespace crowd
