#pragma once

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/model/votes.h"

// Whether the pinned items are a random sample. Only then do they show how often the rest is wrong.
namespace crowd {

// Shared: 1 if the fit took its gold for a random sample, else 0.
constexpr std::string_view kRandomGoldBlock = "random_gold";

// How the pins compare with the probabilities that the votes give without them.
struct GoldComparison {
  // As gold_sample says; where that is unknown, unless the pins are unlike the other items.
  bool is_random = false;
  // Like the opposite of is_random, but answers of one class alone raise no doubt: the others may
  // be rarer than the votes say.
  bool is_clearly_picked = false;
  // Whether they were not only picked, but picked for their answers, as corrections are. Such pins
  // give a false record of the workers.
  bool is_biased = false;
  // Whether one worker is right on most pins and opposes most other labels too. The pins then show
  // a crowd that is wrong throughout, and not a few errors.
  bool backs_a_dissenter = false;
  // How much likelier the pins' errors are if some pins are corrections, as a log. It is 0 where
  // there is reason to think that none is.
  double corrections_evidence = 0;
};

GoldComparison compare_gold(const Votes& votes, const Posterior& unpinned, Runtime& runtime);

// As gold_sample says, else as the fit found, else by comparing the pins with a plain vote.
bool gold_is_random(const Votes& votes, const Parameters& parameters, Runtime& runtime);

std::size_t count_pins(const Votes& votes);

}  // namespace crowd
