#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

struct ClassSet {
  ValueList classes;
  std::vector<ClassId> class_of_label;  // kNoClass for a label that is skipped.
  bool ordered = true;
};

// Decides the classes from the distinct labels and the rows that use each. A label with no use is
// one that only gold gives.
ClassSet find_classes(const ValueList& labels, std::span<const std::uint32_t> uses,
                      const ReadingRules& rules, InputProblems& problems, Runtime& runtime);

[[noreturn]] void refuse_too_many_classes(std::size_t count);

}  // namespace crowd
