#pragma once

#include <optional>
#include <span>

#include "core/base/options.h"
#include "core/ingest/input_problem.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/input/dataset.h"

namespace crowd {

// Whether a synonym, such as task or category, picked the wrong column. It reads
// the source again only if the votes in `groups` look wrong.
std::optional<InputProblem> doubt_synonyms(SourceTable& source, const VoteColumns& columns,
                                           const Options& options,
                                           std::span<const Dataset* const> groups);

}  // namespace crowd
