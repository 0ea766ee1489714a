#pragma once

#include <cstdint>
#include <span>

#include "core/engine/item_pass.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/port/memory.h"

// The item side of a model in which each class is a mixture of subtypes, and a worker has a
// confusion row for every subtype. A component is a class and a subtype: class * subtypes +
// subtype.
namespace crowd {

// Log-probabilities ("scores") and counts are tables with a row of components for each worker and
// given label, then one for the items. The counts end with two totals.
struct EbccLayout {
  EbccLayout(const Votes& votes, std::size_t subtype_count)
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
  std::size_t components = classes * subtypes;
  std::size_t width = (components + 7) / 8 * 8;
};

using EbccScores = AlignedVector<float>;

// The score of the padding in the items' row.
constexpr float kImpossibleScore = -1e30F;

// One vectorised pass that infers each item's component and adds it to the counts. It stores only
// the class probabilities. The returned counts last until the next pass.
class EbccItemStep {
 public:
  EbccItemStep(const Votes& votes, const EbccLayout& layout, Runtime& runtime)
      : votes_(votes),
        layout_(layout),
        sweep_(votes.starts(), layout.moved() + 1, layout.width, runtime) {}

  // Splits each class's dense share among its subtypes by a flat Dirichlet draw.
  std::span<const double> draw(const Posterior& shares, std::uint64_t seed);

  // Overwrites the dense `posterior`, to single precision, and counts the probabilities that moved
  // by `tol` or more.
  std::span<const double> infer(const EbccScores& scores, double tol, Posterior& posterior);

 private:
  Votes votes_;
  EbccLayout layout_;
  ItemSweep sweep_;
};

}  // namespace crowd
