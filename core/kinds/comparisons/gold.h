#pragma once

#include <span>
#include <vector>

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/comparisons/verdicts.h"

namespace crowd::comparisons {

// Known scores, which mean something only within their own pool.
class GoldScores {
 public:
  // It is empty unless the gold has this form. Two scores of one contender add to the problems.
  GoldScores(const Comparisons& data, InputProblems& problems, Runtime& runtime);

  // Who should win, or Outcome::none if the gold cannot tell.
  Outcome better_of(const Pair& pair) const;
  // The share of pairs with unequal gold that `scores` put in its order. Equal scores count half.
  GoldScore score(std::span<const double> scores, Runtime& runtime) const;

 private:
  struct Known {
    double score;
    NameId pool;
  };

  std::vector<std::optional<Known>> known_;  // By contender.
};

// The share of decisive gold verdicts that the higher score won. Equal scores count half.
GoldScore score_on_verdicts(const Comparisons& data, std::span<const double> scores,
                            bool are_log_odds, Runtime& runtime);

}  // namespace crowd::comparisons
