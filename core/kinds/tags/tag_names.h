#pragma once

#include "core/kinds/tags/ticks.h"

namespace crowd::tags {

struct TagNames {
  ValueList tags;   // In class order.
  TagSets of_cell;  // By the id of a cell.
  bool has_lists = false;
};

// Splits the cells, and merges the spellings of each tag, under the options separator, case,
// missing and classes. Adds what is wrong to the answers' problems.
TagNames name_tags(Answers& answers, const Options& options, Runtime& runtime);

}  // namespace crowd::tags
