#pragma once

#include <span>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/posterior.h"

namespace crowd {

// The rows of `items`, laid out for `part`, which holds the votes on these items.
Posterior posterior_of_items(const Posterior& whole, std::span<const ItemId> items,
                             const Votes& part, Runtime& runtime);

}  // namespace crowd
