#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// Each class's share of an item's votes, with gold pinned, in the layout of `empty`.
Posterior vote_shares(const Votes& votes, Posterior empty, Runtime& runtime);

// Each class's share of the summed worker weights, with gold pinned, as a compact posterior. An
// item whose workers all have weight 0 gets its vote shares.
Posterior weighted_vote_shares(const Votes& votes, std::span<const double> weights,
                               Runtime& runtime);

// The softmax of each class's summed worker weights, with gold pinned, as a compact posterior.
Posterior weighted_vote_softmax(const Votes& votes, std::span<const double> weights,
                                Runtime& runtime);

// Each item's best class, the first on a tie.
std::vector<ClassId> best_labels(const Posterior& posterior, Runtime& runtime);

}  // namespace crowd
