#pragma once

#include <string>

#include "extension/store/shadow.h"

namespace crowd {

// Reads all that a model has stored, and not its source. Returns the first damage with its cure, or
// nothing. A model in a later format cannot be judged, and passes.
std::string find_damage(const Shadow& shadow);

}  // namespace crowd
