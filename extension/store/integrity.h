#pragma once

#include <string>

#include "extension/store/stored_model.h"

namespace crowd {

// Reads all that a model has stored, and not its source. Returns the first damage with its cure, or
// nothing. A model in a later format cannot be judged, and passes.
std::string find_damage(const Shadow& shadow);

// Throws unless the tables that format 2 added have a row for each item and worker.
void count_added_rows(const StoredModel& model);

}  // namespace crowd
