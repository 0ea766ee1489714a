#include "core/kinds/classes/model/posterior_part.h"

namespace crowd {

Posterior posterior_of_items(const Posterior& whole, std::span<const ItemId> items,
                             const Votes& part, Runtime& runtime) {
  Posterior posterior =
      whole.is_sparse() ? Posterior::sparse(part) : Posterior::dense(part.items(), part.classes());
  for (ItemId at = 0; at < items.size(); ++at) {
    runtime.poll(1);
    const auto row = posterior.row(at);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      row[slot] = whole.probability(items[at], posterior.class_at(at, slot));
    }
    posterior.set_unlisted(at, whole.unlisted(items[at]));
  }
  return posterior;
}

}  // namespace crowd
