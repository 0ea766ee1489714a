#pragma once

#include <string_view>

#include "core/base/value_list.h"
#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"

namespace crowd {

// Warns of names that are not UTF-8. If one of them may be another name in a second encoding, so
// that one item, worker or class would count as two, that is an error.
void check_encoding(const ValueList& names, std::string_view noun, InputProblems& problems,
                    Runtime& runtime);

}  // namespace crowd
