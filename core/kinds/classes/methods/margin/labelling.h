#pragma once

#include <span>
#include <vector>

#include "core/engine/rounds.h"
#include "core/kinds/classes/model/estimator.h"

// What the methods that alternate between weights and hard labels share.
namespace crowd {

// Gives every unpinned item the best class of the weighted vote; a label stays on a tie, and
// kNoClass gives way to the first of the best. Returns how many labels changed.
std::size_t relabel_by_weight(const Votes& votes, std::span<const double> weights,
                              std::span<ClassId> labels, Runtime& runtime);

// Pins, and else the plain vote with ties to the first class.
std::vector<ClassId> majority_labels(const Votes& votes, Runtime& runtime);

// The warm start's weights, or none.
std::span<const double> warm_weights(const Problem& problem);

// The warm start's settled labels, and kNoClass for all other items.
std::vector<ClassId> settled_labels(const Problem& problem);

// The warm start's settled labels and, for the other items, the vote under its weights; without a
// warm start, majority_labels.
std::vector<ClassId> starting_labels(const Problem& problem, Runtime& runtime);

}  // namespace crowd
