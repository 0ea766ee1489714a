#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/classes/misreadings/sheet_sample.h"

namespace crowd {

// Reads the cells of layout=counts, and holds their sum against the limits.
class CountReader {
 public:
  CountReader(std::span<const std::string> columns, const ReadingRules& rules, Runtime& runtime);

  // 0 for a blank cell, and for one that is no count, which is remembered.
  std::uint64_t read(std::size_t column, const Value& cell);
  // Throws if there was a cell that is no count.
  void refuse_bad_cells() const;

 private:
  std::span<const std::string> columns_;
  const ReadingRules& rules_;
  Runtime& runtime_;
  Interner missing_;
  std::vector<std::string> bad_cells_;  // Per column, the first one, described.
  double votes_ = 0;
  std::string scratch_;
};

// Warns of a column of totals among the classes.
void check_count_sheet(const SheetSample& sample, InputProblems& problems);

}  // namespace crowd
