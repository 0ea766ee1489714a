#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "core/kinds/classes/quality/assessment.h"
#include "tests/support/ordinary_crowds.h"

namespace crowd::test {
namespace {

// Assessments against each worker's counted share of right votes, summed over crowds.
struct Score {
  double workers = 0, bias = 0, covered = 0, good = 0, good_flagged = 0;

  void add(const LabelSet& set, const Votes& votes) {
    Runtime runtime;
    const auto assessed = assess_workers(votes, fit_with("majority", votes), runtime);
    std::vector<double> right(votes.workers());
    for (ItemId item = 0; item < votes.items(); ++item) {
      for (const Vote& vote : votes.on(item)) {
        right[vote.worker] += vote.label == set.truth[item] ? 1 : 0;
      }
    }
    // A crowd counts once, however many workers it has.
    const double weight = 1.0 / votes.workers();
    for (WorkerId id = 0; id < votes.workers(); ++id) {
      const WorkerQuality& worker = assessed[id];
      if (!worker.accuracy) continue;
      const double truth = right[id] / worker.votes;
      workers += weight;
      bias += weight * (*worker.accuracy - truth);
      covered += worker.accuracy_low <= truth && truth <= worker.accuracy_high ? weight : 0;
      good += truth >= 0.85 ? weight : 0;
      good_flagged += truth >= 0.85 && is_flagged(worker) ? weight : 0;
    }
  }

  void check() const {
    CHECK(std::abs(bias / workers) < 0.02);
    CHECK(covered / workers > 0.9);
    CHECK(good_flagged / good < 0.01);
  }
};

TEST_CASE("assessment: accuracies and flags are right on easy crowds") {
  for (const CrowdRange range : {CrowdRange::ordinary, CrowdRange::screening}) {
    Score score;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      const RandomCrowd crowd = random_crowd(range, seed);
      score.add(crowd, crowd.votes);
    }
    INFO("range ", static_cast<int>(range));
    score.check();
  }
}

TEST_CASE("assessment: true gold does not distort them, however it was picked") {
  for (std::size_t pick = 0; pick < std::size(kPickNames); ++pick) {
    Score score;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const RandomCrowd crowd = random_crowd(CrowdRange::ordinary, seed);
      const Posterior unpinned = fit_with("majority", crowd.votes).posterior;
      score.add(crowd,
                crowd.votes.with_gold(pick_gold(crowd, unpinned, static_cast<Pick>(pick), seed)));
    }
    INFO(std::string(kPickNames[pick]));
    score.check();
  }
}

}  // namespace
}  // namespace crowd::test
