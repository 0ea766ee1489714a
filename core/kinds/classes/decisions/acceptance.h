#pragma once

#include <cstddef>
#include <string>

#include "core/kinds/classes/decisions/unpinned_fit.h"

// The surest items of a part, as many as its gold shows to be wrong at most max_error of the time.
//
// The cuts are the surest 5%, 10%, ... of the items. Each is tested exactly on its own gold, in a
// fixed order, until one fails; so the tests together err no more often than one of them. This is
// the fixed-sequence testing of Angelopoulos, Bates, Candes, Jordan and Lei, "Learn then Test",
// 2021. Our start is the first cut that can be expected to hold enough gold to pass.
namespace crowd {

struct Acceptance {
  std::size_t items = 0;        // How many are accepted.
  double least_confidence = 2;  // Every judged item that is this sure is accepted.
  std::string note;             // The promise, or why there is none and how to get one.
};

// Under the options max_error and level.
Acceptance accept_surest(const UnpinnedFit& fit, const CheckedPart& part, const Options& options,
                         Runtime& runtime);

}  // namespace crowd
