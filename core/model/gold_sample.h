#pragma once

#include "core/base/runtime.h"
#include "core/data/votes.h"
#include "core/model/fit.h"

// Whether the pinned items are a random sample. Only then do they show how often the rest is wrong.
namespace crowd {

// Shared: 1 if the fit took its gold for a random sample, else 0.
constexpr std::string_view kRandomGoldBlock = "random_gold";

// Whether the pins are unlike the other items, or are corrections of `unpinned`: the probabilities
// that the votes give without them.
bool looks_picked(const Votes& votes, const Posterior& unpinned, Runtime& runtime);

// As gold_sample says, else as the fit found, else by comparing the pins with a plain vote.
bool gold_is_random(const Votes& votes, const Parameters& parameters, Runtime& runtime);

}  // namespace crowd
