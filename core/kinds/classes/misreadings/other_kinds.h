#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/ingest/input_problem.h"
#include "core/kinds/classes/input/columns.h"

// Column names that belong to a kind of answer other than classes.
namespace crowd {

// A sentence that names the relation for a source whose `unused` columns have no role; or nothing.
std::string suggest_other_kind(std::span<const std::string> unused, bool has_label);

// For a source that can be read as classes, but has the columns of another kind. Those may only
// describe the item, so marks must also repeat a worker's vote, and labels must name a side.
std::optional<InputProblem> doubt_other_kind(SourceTable& source, const VoteColumns& columns,
                                             bool has_repeats);

}  // namespace crowd
