#pragma once

#include <memory>

#include "core/engine/relation.h"
#include "core/kinds/classes/next/labelling_state.h"
#include "core/kinds/classes/next/next_request.h"

namespace crowd {

// The Result that crowd_next reads: its finished rows for one group.
struct NextVotes final : Result {
  using Result::Result;

  ValueList items, workers;
  std::vector<double> sureness, gains;
};

inline bool is_crowd_next(const Relation& relation) { return relation.name == "crowd_next"; }

// Chooses the items, and a worker for each. The result keeps no reference to the arguments.
std::unique_ptr<const Result> plan_next_votes(const Value& group_key, LabellingState& state,
                                              const NextRequest& request, Runtime& runtime);

// Plans for the groups that only the table of items= has, and puts them among `groups`, which are
// in key order.
void add_unvoted_groups(Results& groups, const NextRequest& request, Runtime& runtime);

}  // namespace crowd
