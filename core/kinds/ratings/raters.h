#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/ratings/estimates.h"

namespace crowd::ratings {

struct RaterTables {
  std::vector<WorkerRecord> workers;
  std::vector<Measure> measures;
};

// Each rater is compared with what the others, or the pinned gold, say of the same items. `model`
// is null if no item has two ratings.
RaterTables assess_raters(const Ratings& ratings, const RaterModel* model, bool pins_gold,
                          Runtime& runtime);

GoldScore score_ratings(const Ratings& ratings, const RatingFit& fit, Runtime& runtime);

}  // namespace crowd::ratings
