// max_memory refuses a fit by its method's estimate, so that must not fall far below what the fit
// allocates, nor refuse fits that need far less.

#include <doctest/doctest.h>

#include "core/kinds/classes/model/fallbacks.h"
#include "tests/host/failing_allocator.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

TEST_CASE("memory: each method's estimate is near the peak of its fit") {
  constexpr double kFixedBytes = 1 << 18;  // Buffers of a set size are no part of an estimate.
  for (const Estimator* const estimator : all_estimators()) {
    // Many items, many workers and many classes.
    for (CrowdDesign design : {CrowdDesign{30000, 50, 4, 3}, CrowdDesign{4000, 4000, 4, 5},
                               CrowdDesign{2000, 100, 20, 5}}) {
      if (estimator->capabilities.needs_two_classes) design.classes = 2;
      const LabelSet set = simulated(design);
      const Votes votes =
          estimator->capabilities.needs_gold ? set.votes.with_gold(set.truth) : set.votes;
      const auto peak = static_cast<double>(
          peak_bytes_of([&] { fit_with(estimator->name, votes, "max_iter=10"); }));
      const auto estimate = (estimator->memory != nullptr ? estimator->memory : fallback_memory)(
          {1.0 * votes.items(), 1.0 * votes.workers(), 1.0 * votes.classes(),
           static_cast<double>(votes.size())});
      INFO(std::string(estimator->name), ": ", design.items, " items, ", design.workers,
           " workers");
      CHECK(peak <= (1.25 * estimate) + kFixedBytes);
      CHECK(estimate <= (6 * peak) + kFixedBytes);
    }
  }
}

}  // namespace
}  // namespace crowd::test
