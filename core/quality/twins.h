#pragma once

#include "core/model/clones.h"
#include "core/quality/panel.h"

namespace crowd {

// The panel for a fit's posterior, in which each group of clones counts once.
inline Panel convene_panel(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  return {one_vote_per_voice(votes, {}, runtime), find_clones(votes, runtime), posterior, runtime};
}

}  // namespace crowd
