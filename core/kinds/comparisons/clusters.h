#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/kinds/comparisons/verdicts.h"

// Verdicts on one prompt, or of one judge, are not independent. This widens intervals to match.
namespace crowd::comparisons {

enum class Clustering : std::uint8_t { by_prompt, by_judge };

// Sums over the verdicts of one cluster after another, for each contender.
class ClusterSums {
 public:
  explicit ClusterSums(std::size_t contenders) : sums_(contenders), totals_(contenders) {}

  // The residual counts for the left contender and against the right. `information` is its variance
  // if verdicts are independent.
  void add(const Pair& pair, double residual, double information) {
    add(pair.left, residual, information);
    add(pair.right, -residual, information);
  }
  void add(ContenderId id, double residual, double information) {
    Sums& sums = sums_[id];
    if (!sums.is_present) present_.push_back(id);
    sums = {sums.residual + residual, sums.information + information, true};
  }
  // For a verdict that is a cluster of its own.
  void add_alone(ContenderId id, double information) { totals_[id].information += information; }
  void add_alone(const Pair& pair, double information) {
    add_alone(pair.left, information);
    add_alone(pair.right, information);
  }

  // Those in the open cluster. The caller may reorder them.
  std::span<ContenderId> present() { return present_; }
  double residual(ContenderId id) const { return sums_[id].residual; }
  double information(ContenderId id) const { return sums_[id].information; }
  void close_cluster();

  // As many clusters of equal size would be as informative (Kish 1965).
  double effective_clusters(ContenderId id) const;

 private:
  struct Sums {
    double residual = 0, information = 0;
    bool is_present = false;
  };
  struct Totals {
    double information = 0, squares = 0;
  };

  std::vector<Sums> sums_;
  std::vector<Totals> totals_;
  std::vector<ContenderId> present_;
};

// For each member of a pool, what its variance must be multiplied by for an interval of normal
// reach to hold: at least 1. `ratios` are the members' cluster-robust variances over their plain
// ones.
std::vector<double> design_effects(std::span<const ContenderId> members,
                                   std::span<const double> ratios, const ClusterSums& sums,
                                   Clustering clustering, double level, Runtime& runtime);

// Whether there are two such clusters.
bool has_clusters(const Comparisons& data, Clustering clustering);

}  // namespace crowd::comparisons
