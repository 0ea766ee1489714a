#pragma once

#include "core/engine/relation.h"

// crowd_sample, crowd_share and crowd_compare for ratings: the true mean of a part's items.
namespace crowd::ratings {

extern const Relation kRatingSample, kRatingShare, kRatingCompare;

}  // namespace crowd::ratings
