#pragma once

#include <optional>
#include <span>

#include "core/base/options.h"
#include "core/ingest/input_problem.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/input/dataset.h"

namespace crowd {

// Whether a synonym, such as task or category, picked the wrong column, or columns that hold counts
// or another kind of answer were passed over. It reads the source again only if there is a sign.
std::optional<InputProblem> doubt_synonyms(SourceTable& source, const VoteColumns& columns,
                                           const Options& options,
                                           std::span<const Dataset* const> groups);

}  // namespace crowd
