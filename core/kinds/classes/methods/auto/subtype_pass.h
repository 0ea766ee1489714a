#pragma once

#include <span>
#include <vector>

#include "core/engine/item_pass.h"
#include "core/kinds/classes/methods/auto/subtype_table.h"

namespace crowd {

// One round's walk over the items: it judges each by the table, without the item's own part in it,
// and adds up what the workers did under the new beliefs.
class SubtypePass {
 public:
  // The sums of a pass. They last until the next.
  class Totals {
   public:
    // The expected votes for `label`, laid out as a row of the table.
    const double* counts(std::size_t worker, std::size_t label) const {
      return &cells_[(worker * stride_) + (label * kinds_)];
    }
    // Of the log-likelihood of the beliefs under the weighted vote, in the worker's weight.
    double slope(std::size_t worker) const { return cells_[((worker + 1) * stride_) - 4]; }
    double curvature(std::size_t worker) const { return cells_[((worker + 1) * stride_) - 3]; }
    // The expected items of each kind.
    const double* items() const { return &cells_[cells_.size() - 1 - kinds_]; }
    // The probability that moved from one class to another, summed over the items.
    double moved() const { return cells_.back(); }

   private:
    friend class SubtypePass;
    std::span<const double> cells_;
    std::size_t stride_ = 0;
    std::size_t kinds_ = 0;
  };

  SubtypePass(Votes votes, const SubtypeTable& table, Runtime& runtime);

  // Believes each item's vote shares, each times exp(the tilts of its voters).
  // The more of the votes a class has, the easier its subtype.
  const Totals& start(std::span<const double> tilts);
  // Believes the geometric mean of the two parts, in which the weights have the power `say`.
  const Totals& run(double say);

  // What the item added to each of its workers' rows in the last pass.
  std::span<const float> own(ItemId item) const {
    return std::span(beliefs_).subspan(item * table_.kinds(), table_.kinds());
  }

 private:
  template <std::size_t Width>
  class Lane;
  template <class Step>
  const Totals& sweep(const Step& step);

  Votes votes_;
  const SubtypeTable& table_;
  std::size_t stride_;  // Of a worker's sums.
  ItemSweep sweep_;
  std::vector<float> beliefs_;
  Totals totals_;
};

}  // namespace crowd
