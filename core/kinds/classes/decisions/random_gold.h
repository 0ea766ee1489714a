#pragma once

#include <string>
#include <vector>

#include "core/kinds/classes/decisions/parts.h"
#include "core/kinds/classes/result.h"

// Which gold may support an interval or a promise: a random sample that the fit never saw.
namespace crowd {

constexpr std::size_t kFewestGold = 20;

// Votes and gold, with the probabilities of a fit that was given no gold.
struct UnpinnedFit {
  const Dataset& data;
  const Posterior& posterior;
  bool may_know_gold;  // Through the option model or history.
};

// For a relation whose input is Input::unpinned_fit.
inline UnpinnedFit unpinned_fit_of(const Query& query) {
  const Group& group = group_of(query);
  return {group.data, group.fit->posterior, group.may_know_gold};
}

struct CheckedPart : Part {
  // The items that workers outside the reference voted on. Only for them is the fit a prediction.
  std::vector<ItemId> judged;
  std::vector<ItemId> gold;        // Those that count, in order.
  std::vector<ItemId> skipped;     // Drawn by crowd_sample, but not answered.
  std::string refusal;             // Why no gold counts although there is some, with the cure.
  std::vector<std::string> notes;  // What to know about the gold that counts.

  bool has_enough_gold() const { return gold.size() >= kFewestGold; }
};

std::vector<CheckedPart> checked_parts(const UnpinnedFit& fit, const Options& options,
                                       Runtime& runtime);

// How to get `size` random gold items for each part, as the end of a note.
std::string how_to_draw(const Options& options, std::size_t size);

// For a part without enough gold: the cause and the cure.
std::string why_no_interval(const CheckedPart& part, const Options& options);

}  // namespace crowd
