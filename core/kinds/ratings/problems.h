#pragma once

#include "core/kinds/ratings/ratings.h"

namespace crowd::ratings {

// Warns of values off the scale that the others use, such as -1 or 99 for "no answer", and of
// raters who use another scale.
void check_values(const Ratings& ratings, InputProblems& problems, Runtime& runtime);

}  // namespace crowd::ratings
