// A contender's own design effect rests on few clusters, so it is moderated by the pool's, as
// variances are in Smyth 2004 (Linear models and empirical Bayes methods), and the interval takes
// Student's t on the degrees of freedom of both.

#include "core/kinds/comparisons/clusters.h"

#include <cmath>

#include "core/math/distributions.h"

namespace crowd::comparisons {
namespace {

constexpr double kMostBorrowedDegrees = 4;
// The model already has terms for the judges, so two or three need not mean a t on 1 or 2 degrees.
constexpr double kDegreesForIndependentJudges = 4;
constexpr double kManyClusters = 1e4;

}  // namespace

void ClusterSums::close_cluster() {
  for (const ContenderId id : present_) {
    totals_[id].information += sums_[id].information;
    totals_[id].squares += sums_[id].information * sums_[id].information;
    sums_[id] = {};
  }
  present_.clear();
}

double ClusterSums::effective_clusters(ContenderId id) const {
  const auto [information, squares] = totals_[id];
  return squares > 0 ? std::clamp(information * information / squares, 1.0, kManyClusters)
                     : kManyClusters;
}

std::vector<double> design_effects(std::span<const ContenderId> members,
                                   std::span<const double> ratios, const ClusterSums& sums,
                                   Clustering clustering, double level, Runtime& runtime) {
  // G clusters give G - 1 degrees, and a ratio that is too small by (G - 1) / G.
  const auto size = static_cast<double>(members.size());
  double pool_degrees = 0;
  double pool_squares = 0;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const double clusters = sums.effective_clusters(members[at]);
    pool_degrees += clusters - 1;
    pool_squares += clusters * ratios[at];
  }
  std::vector<double> effects(members.size(), 1);
  if (pool_degrees < 1e-6) return effects;
  const double borrowed = std::min(kMostBorrowedDegrees, pool_degrees * (size - 2) / size);
  const double assumed = clustering == Clustering::by_judge ? kDegreesForIndependentJudges : 0;
  const double normal = normal_reach(level);
  for (std::size_t at = 0; at < members.size(); ++at) {
    runtime.poll(1024);
    const double clusters = sums.effective_clusters(members[at]);
    const double degrees = clusters - 1 + borrowed + assumed;
    // Less than one degree is made up as if the verdicts were independent.
    const double squares = (clusters * ratios[at]) + (borrowed * pool_squares / pool_degrees) +
                           assumed + std::max(0.0, 1 - degrees);
    const double reach = student_reach(level, std::max(1.0, degrees)) / normal;
    if (degrees < 0.25) continue;  // Nearly all is one cluster, which shows nothing.
    effects[at] = std::max(1.0, squares / std::max(1.0, degrees) * reach * reach);
  }
  return effects;
}

bool has_clusters(const Comparisons& data, Clustering clustering) {
  return (clustering == Clustering::by_prompt ? data.answers.items.size() : data.judges()) > 1;
}

}  // namespace crowd::comparisons
