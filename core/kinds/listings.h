#pragma once

#include "core/engine/relation.h"

namespace crowd {

// crowd_methods and crowd_options.
extern const Relation kMethodsListing, kOptionsListing;

}  // namespace crowd
