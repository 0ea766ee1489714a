#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/input/reading_rules.h"

// The option reference: workers whose own consensus is the gold.
namespace crowd {

struct Reference {
  std::vector<bool> workers;
  std::vector<bool> decides;  // Per item: they labelled it, and the user gave no gold for it.
  bool is_pinned = true;      // Else their consensus is only measured against.
};

// Marks the workers that `rules` names, and adds their consensus to data.gold where it has no
// answer. It pins nothing.
void add_reference(Dataset& data, const ReadingRules& rules, Runtime& runtime);

// An error for the first reference worker with no vote in any of `groups`, unless nobody has voted.
std::optional<InputProblem> unknown_reference(std::span<const Dataset* const> groups,
                                              const ReadingRules& rules, Runtime& runtime);

inline bool is_reference(const Votes& votes, WorkerId worker) {
  return votes.reference() != nullptr && votes.reference()->workers[worker];
}

// The classes with the most reference votes on the item, in order: several on a tie.
std::vector<ClassId> leading_classes(const Votes& votes, ItemId item,
                                     std::optional<WorkerId> left_out = std::nullopt);

// What a worker's vote is measured against, where the item's answer is `gold`. For a reference
// worker that is the consensus of the other ones, or kNoClass if they have none.
ClassId answer_for(const Votes& votes, ItemId item, WorkerId worker, ClassId gold);

// Some of the votes, with their pins and without a reference. Worker and class ids stay.
struct VotePart {
  Votes votes;
  std::vector<ItemId> items;  // Each item's id in the whole. Items left without a vote are gone.
};

VotePart select_votes(const Votes& votes, const std::function<bool(ItemId, WorkerId)>& keeps,
                      Runtime& runtime);

// The votes of the other workers, which are all that a method may see.
VotePart without_reference(const Votes& votes, Runtime& runtime);

}  // namespace crowd
