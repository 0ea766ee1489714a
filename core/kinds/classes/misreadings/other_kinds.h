#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/ingest/input_problem.h"

// Column names that belong to a kind of answer other than classes.
namespace crowd {

// A sentence that names the relation for a source whose `unused` columns have no role; or nothing.
std::string suggest_other_kind(std::span<const std::string> unused, bool has_label);

// For a source that can be read as classes, but has the columns of comparisons, spans or boxes.
std::optional<InputProblem> doubt_other_kind(std::span<const std::string> columns);

}  // namespace crowd
