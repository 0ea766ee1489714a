#pragma once

#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/engine/runtime.h"
#include "core/kinds/classes/methods/margin/settings.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/worker_index.h"

namespace crowd {

// A Gibbs step for the same density as AugmentedSampler's, exact for any number of classes. It
// draws one weight after another by slice sampling with stepping out (Neal 2003).
class SliceSampler {
 public:
  SliceSampler(Votes votes, const MarginSettings& settings, Runtime& runtime);

  static double memory(const Shape& shape) { return shape.posterior_bytes() + (56 * shape.votes); }

  void draw(std::span<const ClassId> labels, std::span<double> weights, Random& random);

 private:
  // An item's shortfall from the margin is the highest of a few lines in the change of one weight.
  struct Line {
    double intercept;
    double slope;
    bool ends_item;
  };

  std::span<double> scores_of(ItemId item);
  void add_lines(std::span<const WorkerIndex::Answer> answers, ClassId label);
  double log_density(double weight, double change);
  double draw_change(double weight, Random& random);

  Votes votes_;
  MarginSettings settings_;
  Runtime& runtime_;
  WorkerIndex index_;
  std::vector<double> scores_;   // The weighted vote, per item and class.
  std::vector<double> repeats_;  // Per class: one worker's votes for it on one item.
  std::vector<Line> lines_;
};

}  // namespace crowd
