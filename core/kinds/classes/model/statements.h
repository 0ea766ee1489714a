#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "core/kinds/classes/model/votes.h"

// The probabilities that voters state, as the option probability reads them.
namespace crowd {

struct StatedVote {
  WorkerId worker;
  ClassId label;
  float probability;  // NaN for a plain vote.

  bool is_plain() const { return std::isnan(probability); }
};

// Every voter's answer to every item of some Votes, sorted as those are. One voter's rows on an
// item are all plain, or they name different classes and add up to at most 1; the classes that they
// do not name share the rest evenly.
struct Statements {
  std::vector<std::uint32_t> starts{0};
  std::vector<StatedVote> rows;
  std::optional<WorkerId> anonymous;  // Each of this worker's rows is another voter's.

  std::span<const StatedVote> on(ItemId item) const {
    return std::span(rows).subspan(starts[item], starts[item + 1] - starts[item]);
  }
  void end_item() { starts.push_back(static_cast<std::uint32_t>(rows.size())); }

  // Calls visit(rows) for each distribution on the item, and for each plain vote.
  template <class Visit>
  void for_each_answer(ItemId item, const Visit& visit) const {
    for (auto rest = on(item); !rest.empty();) {
      const StatedVote& first = rest.front();
      std::size_t size = 1;
      while (size < rest.size() && rest[size].worker == first.worker && !first.is_plain() &&
             first.worker != anonymous) {
        ++size;
      }
      visit(rest.first(size));
      rest = rest.subspan(size);
    }
  }
};

// The probability of each class that an answer does not name.
inline double unnamed_probability(std::span<const StatedVote> answer, std::uint32_t classes) {
  if (answer.front().is_plain() || answer.size() >= classes) return 0;
  double rest = 1;
  for (const StatedVote& row : answer) rest -= row.probability;
  return std::max(rest, 0.0) / static_cast<double>(classes - answer.size());
}

}  // namespace crowd
