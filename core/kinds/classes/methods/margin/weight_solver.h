#pragma once

#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/kinds/classes/model/estimator.h"

#include "core/engine/item_pass.h"
#include "core/kinds/classes/methods/margin/settings.h"

namespace crowd {

// The worker weights w of a multiclass SVM whose features are the votes. For labels y it minimises
//
//   P = |w - w0|^2 / (2 prior_variance) + c sum_i max(0, margin - lead of y_i in the weighted vote)
//
// by ascent on the dual, one item at a time (Crammer and Singer 2001; Keerthi et al. 2008). Each
// rival class of an item has a multiplier, and their sum is at most c. Tian and Zhu's equations 6
// and 11 bound each by c on its own, which is the dual of this loss for two classes only.
//
// The multipliers are kept between calls, so a solve after a few labels have changed is short.
class WeightSolver {
 public:
  struct Bounds {
    double primal;
    double dual;
  };

  // `weights` holds the prior mean w0, and from here on the solution. Time and memory depend
  // on the votes alone, even if `weights` covers many other workers.
  WeightSolver(Votes votes, const MarginSettings& settings, std::span<double> weights,
               Runtime& runtime);

  static double memory(const Shape& shape) {
    return (8 * shape.votes) + (32 * shape.items) + (32 * shape.workers);
  }

  // Before the first solve: starts from the multipliers that nearly optimal weights imply.
  void start_near(std::span<const double> guess, std::span<const ClassId> labels);

  Bounds solve(std::span<const ClassId> labels);

  // For each vote, what it adds to its worker's weight, in units of prior_variance.
  std::span<const double> coefficients() const { return coefficients_; }

 private:
  struct Voter {
    WorkerId worker;
    double prior_mean;
  };
  // One class of the item that is being updated.
  struct Slot {
    double curvature = 0;
    double coefficient = 0;
    double level = 0;  // The class's score, until spread_multipliers shifts it.
  };
  // The state of an item before its update.
  struct Visit {
    double gap;
    double shortfall;  // margin - lead
    bool moved;
  };

  std::span<double> coefficients_on(ItemId item);
  double item_gap(ItemId item, double lead);
  bool set_labels(std::span<const ClassId> labels);
  Bounds full_pass();
  std::size_t ascend(double enough, std::size_t budget);
  // Inlined, or GCC finds that it has no effect and drops it.
  [[gnu::always_inline]] inline void prefetch(std::size_t position);
  template <class Scores>
  Visit update(ItemId item, Scores& scores);
  void load_slots(ItemId item);
  double spread_multipliers(std::span<const ClassId> contenders, ClassId label);

  Votes votes_;
  MarginSettings settings_;
  std::span<double> weights_;
  Runtime& runtime_;
  ItemParts parts_;
  Random random_;
  std::vector<Voter> voters_;
  std::vector<ClassId> labels_;
  // Per item: the sum of its rivals' multipliers.
  std::vector<double> totals_;
  // Per vote: that sum if the vote is for the label, else minus the multiplier of its class.
  std::vector<double> coefficients_;
  std::vector<ItemId> active_;

  double primal_ = 0;  // At the last full pass.
  std::vector<Slot> slots_;
};

}  // namespace crowd
