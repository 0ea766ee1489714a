#pragma once

#include <cstdint>
#include <vector>

#include "core/engine/rounds.h"
#include "core/kinds/comparisons/judge_terms.h"
#include "core/kinds/comparisons/score_system.h"

namespace crowd::comparisons {

struct ScoreFit {
  ScoreFit(const Comparisons& data, bool joins_orders, bool pins_gold, Runtime& runtime)
      : tallies(data, joins_orders, pins_gold, runtime),
        scores(data.names().size()),
        taste_variances(scores.size()),
        judges(data.judges() + 1),
        system(data) {}

  double gap(const Pair& pair) const { return scores[pair.left] - scores[pair.right]; }
  // By pair.
  std::vector<Gap> gaps(Runtime& runtime) const;

  Tallies tallies;
  std::vector<double> scores;
  std::vector<double> taste_variances;  // Of the scores; see Tastes.
  std::vector<Judge> judges;            // The last is the gold.
  JudgePrior prior;
  ScoreSystem system;            // At the scores.
  bool has_side_bias = false;    // Whether the sides are those that the judges saw,
  bool has_common_bias = false;  // and whether the prior's mean bias was learned.
  bool has_two_camps = false;    // If so, all have the same sharpness.
  double dispersion = 1;         // The variance of a verdict, over that of a coin with its odds.
  std::size_t pools_with_prior = 0;

  std::int64_t iterations = 0;
  bool converged = true;
  double log_likelihood = 0;
};

// Every verdict counts alike, and a tie is half a win.
ScoreFit fit_bradley_terry(const Comparisons& data, const RoundLimit& limit, Runtime& runtime);

// With each judge's sharpness and left bias. `side_bias` is that option's value.
ScoreFit fit_with_judges(const Comparisons& data, std::string_view side_bias, bool pins_gold,
                         const RoundLimit& limit, Runtime& runtime);

}  // namespace crowd::comparisons
