#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/ingest/input_problem.h"
#include "core/kinds/classes/input/repeats.h"
#include "core/kinds/classes/model/statements.h"

// The column that the option probability names.
namespace crowd {

// Reads its cells, and keeps what is wrong with them.
class ProbabilityCells {
 public:
  // From 0 to 1; NaN for a blank, and for what is no probability.
  float read(const Value& cell);
  void report(std::string_view column, InputProblems& problems) const;
  bool has_any() const { return numbers_ > 0; }

 private:
  std::uint64_t numbers_ = 0;
  std::uint64_t over_one_ = 0;
  std::uint64_t negative_ = 0;
  std::uint64_t texts_ = 0;
  double largest_ = 0;
  double least_ = 0;
  std::string text_;  // The first in byte order, described.
};

struct StatedVotes {
  std::shared_ptr<const Statements> statements;
  RepeatReport repeats;
  // The distributions that added up to clearly more than 1, and the first of them.
  std::uint64_t overfull = 0;
  ItemId overfull_item = 0;
  WorkerId overfull_worker = 0;
};

// In place of resolve_repeats: turns each worker's rows on an item into a distribution, and leaves
// its likeliest classes in `grouped` as the votes.
StatedVotes resolve_statements(GroupedVotes& grouped, Repeats rule, std::uint32_t classes,
                               std::optional<WorkerId> anonymous, Runtime& runtime);

}  // namespace crowd
