#pragma once

#include "core/kinds/classes/result.h"
#include "core/kinds/common/decisions/checked_parts.h"

namespace crowd {

// An item is checked if gold or the reference workers answer it. The latter may tie.
SamplingFrame frame_of(const Dataset& data);

// Votes and gold, with the probabilities of a fit that was given no gold.
struct UnpinnedFit final : Predictions {
  UnpinnedFit(const Dataset& of_data, const Posterior& unpinned, bool may_have_seen_gold)
      : data(of_data), posterior(unpinned), may_know_gold(may_have_seen_gold) {}

  SamplingFrame frame() const override { return frame_of(data); }
  Quantity quantities() const override { return data.votes.classes(); }
  Value label(Quantity quantity) const override { return data.classes[quantity]; }
  std::unique_ptr<const PartValues> values(const CheckedPart& part,
                                           Runtime& runtime) const override;
  // Only workers outside the reference count.
  bool is_judged(ItemId item) const override;
  bool is_known_random() const override { return data.votes.gold_sample() == GoldSample::random; }
  std::string how_gold_was_seen(std::span<const CheckedPart> parts, const Options& options,
                                Runtime& runtime) const override;
  bool looks_picked(const CheckedPart& part, Runtime& runtime) const override;

  const Dataset& data;
  const Posterior& posterior;
  bool may_know_gold;  // Through the option model or history.
};

// For a relation whose input is Input::unpinned_fit.
inline UnpinnedFit unpinned_fit_of(const Query& query) {
  const Group& group = group_of(query);
  return {group.data, group.fit->posterior, group.may_know_gold};
}

}  // namespace crowd
