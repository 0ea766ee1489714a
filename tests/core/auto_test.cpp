// The default method on random crowds, against voting. tests/bench/auto.py runs many more.

#include <doctest/doctest.h>

#include <numeric>

#include "tests/support/ordinary_crowds.h"

namespace crowd::test {
namespace {

#ifdef CROWD_SANITIZED
constexpr std::uint64_t kScale = 1;
#else
constexpr std::uint64_t kScale = 20;
#endif
constexpr std::uint64_t kFirstSeed = 50000;

TEST_CASE("auto: it is never far behind voting, and ahead on the whole") {
  struct Trial {
    CrowdRange range;
    std::uint64_t crowds;
    double most_behind;
  };
  // Two workers' votes cannot show which of them is right, so there a fit may choose the worse.
  for (const Trial trial : {Trial{CrowdRange::ordinary, 20 * kScale, 10},
                            Trial{CrowdRange::large_easy, 1 + (kScale / 4), 2},
                            Trial{CrowdRange::two_workers, 5 * kScale, 15},
                            Trial{CrowdRange::screening, 5 * kScale, 5}}) {
    double total = 0;
    std::uint64_t over_five = 0;
    for (std::uint64_t seed = kFirstSeed; seed < kFirstSeed + trial.crowds; ++seed) {
      const RandomCrowd crowd = random_crowd(trial.range, seed);
      const double behind = error_percent(fit_with("auto", crowd.votes).posterior, crowd.truth) -
                            error_percent(fit_with("majority", crowd.votes).posterior, crowd.truth);
      INFO("seed ", seed, ": ", crowd.description);
      CHECK(behind <= trial.most_behind);
      total += behind;
      over_five += behind > 5 ? 1 : 0;
    }
    if (trial.crowds >= 20) CHECK(total < 0);
    if (trial.range == CrowdRange::ordinary) CHECK(200 * over_five <= trial.crowds);
  }
}

TEST_CASE("auto: true labels, however picked, cost the other items little, and help on the whole") {
  double total = 0;
  for (std::uint64_t seed = kFirstSeed; seed < kFirstSeed + (5 * kScale); ++seed) {
    const RandomCrowd crowd = random_crowd(CrowdRange::ordinary, seed);
    if (crowd.votes.size() > 10000) continue;  // So many votes leave no errors to gain or lose.
    const auto costs = costs_of_pinning(crowd, seed);
    for (std::size_t pick = 0; pick < costs.size(); ++pick) {
      INFO("seed ", seed, ", ", std::string(kPickNames[pick]), ": ", crowd.description);
      CHECK(costs[pick] <= 3);
    }
    total += std::accumulate(costs.begin(), costs.end(), 0.0);
  }
  if (kScale > 1) CHECK(total < 0);
}

}  // namespace
}  // namespace crowd::test
