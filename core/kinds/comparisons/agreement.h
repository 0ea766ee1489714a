#pragma once

#include <vector>

#include "core/kinds/comparisons/verdicts.h"
#include "core/math/agreement.h"

// Judges agree or differ on a matchup: two contenders on one prompt, in either order.
namespace crowd::comparisons {

std::vector<Agreement> matchup_agreement(const Comparisons& data, std::uint64_t seed,
                                         Runtime& runtime);

struct Dispute {
  ItemId item;
  Pair pair;
  Record record;  // Of the pair's left.
};

// The matchups on a prompt whose losing side had the most verdicts, at most one for each prompt.
std::vector<Dispute> most_disputed(const Comparisons& data, std::size_t count, Runtime& runtime);

}  // namespace crowd::comparisons
