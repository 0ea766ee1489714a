#include "core/kinds/classes/model/voting.h"
#include "core/engine/item_pass.h"

namespace crowd {
namespace {

template <class Weight, class Finish>
Posterior tally(const Votes& votes, Posterior posterior, Runtime& runtime, const Weight& weight,
                const Finish& finish) {
  for_item_ranges(votes.starts(), 8, runtime, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) {
      const auto row = posterior.row(item);
      for (const Vote& vote : votes.on(item)) {
        row[posterior.slot_of(item, vote.label)] += weight(vote.worker);
      }
      finish(posterior, item);
    }
  });
  posterior.pin_gold(votes);
  return posterior;
}

}  // namespace

Posterior vote_shares(const Votes& votes, Posterior empty, Runtime& runtime) {
  return tally(
      votes, std::move(empty), runtime, [](WorkerId /*worker*/) { return 1.0; },
      [](Posterior& posterior, ItemId item) { posterior.normalise_row(item); });
}

Posterior weighted_vote_shares(const Votes& votes, std::span<const double> weights,
                               Runtime& runtime) {
  return tally(
      votes, Posterior::compact(votes), runtime,
      [&](WorkerId worker) { return std::max(weights[worker], 1e-100); },
      [](Posterior& posterior, ItemId item) { posterior.normalise_row(item); });
}

Posterior weighted_vote_softmax(const Votes& votes, std::span<const double> weights,
                                Runtime& runtime) {
  return tally(
      votes, Posterior::compact(votes), runtime, [&](WorkerId worker) { return weights[worker]; },
      [](Posterior& posterior, ItemId item) { posterior.softmax_row(item); });
}

std::vector<ClassId> best_labels(const Posterior& posterior, Runtime& runtime) {
  std::vector<ClassId> labels(posterior.items());
  runtime.parallel_chunks(labels.size(), 1 << 14, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) labels[item] = posterior.verdict(item).label;
  });
  return labels;
}

}  // namespace crowd
