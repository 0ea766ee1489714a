#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/kinds/tags/ticks.h"

namespace crowd::tags {

// What a method makes of the ticks.
struct TagEstimates {
  std::vector<double> of_pair;  // The probability that the tag applies.
  // The same for a tag that nobody ticked on the item. It is 0 if this is null.
  std::function<double(ItemId, TagId)> unticked = nullptr;
  std::vector<double> weights = {};  // By worker, if the method has any.
  std::int64_t iterations = 0;
  bool converged = true;
  std::vector<std::string> notes = {};
};

// The share of an item's voters who ticked the tag.
TagEstimates tick_shares(const Ticks& ticks, Runtime& runtime);
// The default.
TagEstimates fit_pooled(const Ticks& ticks, const Options& options, bool pins_gold,
                        Runtime& runtime);
// By one of the classes' methods, under its own options.
TagEstimates fit_yes_or_no(const Ticks& ticks, std::string_view method, const Options& options,
                           bool pins_gold, Runtime& runtime);

// A tie is no majority.
constexpr bool is_present(double probability) { return probability > 0.5 + 1e-9; }

// Estimates with the gold pinned.
struct TagFit {
  const Ticks& ticks;
  bool pins_gold;
  TagEstimates estimates;

  bool is_pinned(ItemId item) const { return pins_gold && ticks.has_gold(item); }
  double of_pair(ItemId item, std::uint32_t pair) const {
    if (is_pinned(item)) return ticks.gold.has(item, ticks.pairs.tags[pair]) ? 1 : 0;
    return estimates.of_pair[pair];
  }
  // Only gold makes such a tag present.
  double of_unticked(ItemId item, TagId tag) const {
    if (is_pinned(item)) return ticks.gold.has(item, tag) ? 1 : 0;
    return estimates.unticked ? std::min(0.5, estimates.unticked(item, tag)) : 0;
  }
  // Replaces `tags` by those that are present, in order.
  void list_present(ItemId item, std::vector<TagId>& tags) const {
    tags.clear();
    if (is_pinned(item)) {
      for (const TagId tag : ticks.gold[item]) tags.push_back(tag);
      return;
    }
    for (const std::uint32_t pair : ticks.pairs.places(item)) {
      if (is_present(estimates.of_pair[pair])) tags.push_back(ticks.pairs.tags[pair]);
    }
  }
};

}  // namespace crowd::tags
