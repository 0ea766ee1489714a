#pragma once

#include <functional>

#include "extension/source/connection.h"
#include "extension/table/relation.h"

namespace crowd {

// An aggregate NAME(item, worker, label [, options [, gold_label]]).
struct VoteAggregate {
  std::string_view name;
  std::span<const OptionSpec> options = {};
  Input input = Input::fit;  // Or Input::votes.
  bool takes_gold = true;
  // Sets the result for one group, which may be empty.
  std::function<void(sqlite3_context*, const Query&)> finish;
};

void register_vote_aggregate(const SharedConnection& connection, const VoteAggregate& aggregate);

}  // namespace crowd
