#pragma once

#include <vector>

#include "core/kinds/comparisons/verdicts.h"

namespace crowd::comparisons {

// What the winner column says of each of `rows`, which are the votes or the gold verdicts. A row
// that compares nothing gets Outcome::none, and adds to the problems unless its winner is blank.
std::vector<Outcome> read_winners(const AnswerRows& rows, Answers& answers, const Options& options,
                                  Runtime& runtime);

}  // namespace crowd::comparisons
