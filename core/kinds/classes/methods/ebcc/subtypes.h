#pragma once

#include <cstdint>
#include <span>

#include "core/kinds/classes/model/item_sweep.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/port/aligned.h"

// The item side of a model in which each class is a mixture of subtypes, and a worker has a
// confusion row for every subtype. A kind is a class and a subtype: class * subtypes + subtype.
namespace crowd {

// Log-probabilities ("scores") and counts are tables with a row of kinds for each worker and given
// label, then one for the items. The counts end with two totals.
struct KindLayout {
  KindLayout(const Votes& votes, std::size_t subtype_count)
      : workers(votes.workers()), classes(votes.classes()), subtypes(subtype_count) {}

  std::size_t row(std::size_t worker, std::size_t given) const {
    return ((worker * classes) + given) * width;
  }
  std::size_t item_row() const { return row(workers, 0); }
  std::size_t cells() const { return item_row() + width; }
  std::size_t log_evidence() const { return cells(); }
  std::size_t moved() const { return cells() + 1; }

  std::size_t workers;
  std::size_t classes;
  std::size_t subtypes;
  std::size_t kinds = classes * subtypes;
  std::size_t width = (kinds + 7) / 8 * 8;
};

using KindScores = AlignedVector<float>;

// The score of the padding in the items' row.
constexpr float kImpossibleKind = -1e30F;

// Each item's belief over the kinds, fused with the counting: one vectorised pass that stores only
// the class probabilities. The counts last until the next pass.
class KindBeliefs {
 public:
  KindBeliefs(const Votes& votes, const KindLayout& layout, Runtime& runtime)
      : votes_(votes), layout_(layout), sweep_(votes, layout.moved() + 1, layout.width, runtime) {}

  // Splits each class's dense share among its subtypes by a flat Dirichlet draw.
  std::span<const double> draw(const Posterior& shares, std::uint64_t seed);

  // Overwrites the dense `posterior`, to single precision, and counts the probabilities that moved
  // by `tol` or more.
  std::span<const double> infer(const KindScores& scores, double tol, Posterior& posterior);

 private:
  Votes votes_;
  KindLayout layout_;
  ItemSweep sweep_;
};

}  // namespace crowd
