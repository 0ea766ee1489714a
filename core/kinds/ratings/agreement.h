#pragma once

#include "core/engine/relation.h"
#include "core/kinds/ratings/ratings.h"
#include "core/math/agreement.h"

namespace crowd::ratings {

extern const Relation kRatingAgreement;

std::vector<Agreement> agreement_of(const Ratings& ratings, const Options& options,
                                    Runtime& runtime);

}  // namespace crowd::ratings
