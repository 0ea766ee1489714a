#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/input/reading_rules.h"

namespace crowd {

// Finds columns of a wide sheet that are not workers, such as a column of notes. The sign is that
// most of a column's values occur in no other column.
class OddColumnCheck {
 public:
  OddColumnCheck(std::span<const std::string> columns, const ReadingRules& rules);

  void see(std::size_t column, const Value& label);
  void report(InputProblems& problems) const;

 private:
  struct Use {
    std::size_t first_column;
    std::uint64_t cells = 0;
    bool shared = false;
  };

  std::span<const std::string> columns_;
  Interner labels_;  // Those that mean "missing" come first.
  std::size_t missing_labels_;
  std::vector<Use> uses_;
  std::vector<std::uint64_t> cells_;
  std::string scratch_;
};

}  // namespace crowd
