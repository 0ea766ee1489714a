#pragma once

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/estimator.h"

// A method never sees the votes of reference workers, only the pins that come from them. Otherwise
// it would learn that those votes predict the gold, which says nothing about the other items.
namespace crowd {

// The estimator's fit of the other workers' votes, with a posterior for all items.
Fit fit_with_reference(const Estimator& estimator, Problem problem, Context& context);

// The posterior of all items, from `part`, that of the `others`.
Posterior extend_to_reference(const Votes& votes, const VotePart& others, const Posterior& part,
                              Runtime& runtime);

}  // namespace crowd
