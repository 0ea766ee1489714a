#pragma once

#include "core/base/error.h"
#include "core/engine/kind.h"
#include "core/kinds/classes/next/next_request.h"

namespace crowd {

// Turns an analysis whose groups are fitted Groups into one of NextVotes. `given` and `source` are
// as for NextRequest.
Analysis plan_from_fits(Analysis fitted, const Options& given, const SourceTable& source,
                        Runtime& runtime);

// For a worker to ask who is known only in another letter case.
Error worker_case_error(const Value& worker);

}  // namespace crowd
