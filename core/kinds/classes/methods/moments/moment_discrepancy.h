#pragma once

#include <span>
#include <vector>

#include "core/engine/item_pass.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// How far the votes are from a confusion model's moments of order 1 to 3:
//
//   the sum over items, orders r and sets S of r votes on the item of
//   d / binomial(d, r) * |outer product of the one-hot votes in S - its mean under the model|^2,
//
// where the item has d votes. Up to a constant, that is a weighted distance between the sample's
// and the model's moments for every worker, pair and triple that meet. It is exact, and costs
// classes^2 per vote and classes^3 per worker.
class MomentDiscrepancy {
 public:
  MomentDiscrepancy(Votes votes, Runtime& runtime);

  // `gradient` may be null. It takes every probability as a free variable.
  double evaluate(const ConfusionModel& model, ConfusionModel* gradient);

  static double bytes(const Shape& shape);

 private:
  // A worker's part of a table: one number per pair of classes c <= b, then for each label one
  // number per class. Each run is padded to whole vectors.
  struct Layout {
    explicit Layout(std::size_t classes);

    std::size_t pairs;
    std::size_t column;
    std::size_t stride;
  };

  void load_worker(const double* matrix, double* factors) const;
  void visit(ItemId begin, ItemId end, double* sums) const;
  void differentiate_worker(const double* matrix, std::span<const double> prior,
                            const double* slopes, double* gradient) const;

  Votes votes_;
  Runtime& runtime_;
  std::size_t classes_;
  Layout layout_;
  std::vector<double> factors_;
  ItemSweep sweep_;
};

}  // namespace crowd
