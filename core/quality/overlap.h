#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/runtime.h"
#include "core/data/votes.h"

// Which workers answered the same items.
namespace crowd {

// With fewer items than this, neither a worker nor a pair is judged.
constexpr std::uint32_t kFewestToJudge = 10;
// Two workers who agree this often may be one source.
constexpr double kCloneAgreement = 0.98;

// One vote per item and voice, where worker w speaks as voices[w] (empty: as itself): the voice's
// commonest answer there.
Votes one_vote_per_voice(const Votes& votes, std::span<const WorkerId> voices, Runtime& runtime);

struct SharedItem {
  ItemId item;
  ClassId first;  // The answer of the worker with the lower id.
  ClassId second;
};

using OverlapVisitor = std::function<void(WorkerId, WorkerId, std::span<const SharedItem>)>;

// Visits, in order, each pair of workers with at least `fewest` shared items. No worker may have
// two votes on an item. The cost follows the pairs of votes within items.
void for_each_overlap(const Votes& votes, std::uint32_t fewest, Runtime& runtime,
                      const OverlapVisitor& visit);

double share_agreeing(std::span<const SharedItem> shared);

// Each worker's voice: the lowest id among the workers who answer most of its items alike. Such
// twins cannot vouch for one another, whether they copy or are simply right. No worker may have two
// votes on an item.
std::vector<WorkerId> find_voices(const Votes& votes, Runtime& runtime);

}  // namespace crowd
