#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/engine/rounds.h"
#include "core/kinds/comparisons/score_system.h"
#include "core/kinds/comparisons/verdicts.h"

namespace crowd::comparisons {

inline double logistic(double odds) { return 1 / (1 + std::exp(-odds)); }
// log(1 + exp(odds)).
inline double softplus(double odds) {
  return std::max(odds, 0.0) + std::log1p(std::exp(-std::abs(odds)));
}

// Some of one judge's verdicts on one ordered pair.
struct Tally {
  std::uint32_t pair;
  float weight;
  float left_wins;  // A tie counts half.
  Outcome known;
};

struct Judge {
  double sharpness = 1;
  double left_bias = 0;
  double sharpness_variance = 0;
};

struct ScoreFit {
  std::span<const Tally> of(std::size_t judge) const {
    return std::span(tallies).subspan(starts[judge], starts[judge + 1] - starts[judge]);
  }
  double gap(const Pair& pair) const { return scores[pair.left] - scores[pair.right]; }

  std::vector<Tally> tallies;  // By judge. Gold verdicts are those of one more.
  std::vector<std::uint32_t> starts;
  bool joins_orders = false;  // Whether Verdict::weight applies.

  std::vector<double> scores;
  std::vector<Judge> judges;
  double common_bias = 0;
  bool has_side_bias = false;    // Whether the judges have a left bias each,
  bool has_common_bias = false;  // and whether those centre on common_bias rather than on 0.
  double dispersion = 1;         // The variance of a verdict, over that of a coin with its odds.
  ScoreSystem system;            // At the scores.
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

// The log-likelihood's slopes and curvatures in one judge's sharpness and left bias.
struct JudgeSums {
  double sharpness_slope = 0, bias_slope = 0;
  double sharpness_curvature = 0, bias_curvature = 0, cross = 0;
};

// What a pair's verdicts are judged against.
struct Gap {
  double mean;  // The left score less the right.
  double variance;
};

std::vector<Gap> gaps_of(const ScoreFit& fit, Runtime& runtime);

// With `follows_gold`, a known verdict overrules the gap.
JudgeSums sum_over(std::span<const Tally> tallies, const Judge& judge, std::span<const Gap> gaps,
                   double dispersion, bool follows_gold, Runtime& runtime);

}  // namespace crowd::comparisons
