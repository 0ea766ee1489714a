#pragma once

#include <optional>
#include <vector>

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/comparisons/bradley_terry.h"
#include "core/kinds/comparisons/gold.h"

namespace crowd::comparisons {

struct JudgeProfile {
  WorkerRecord record;
  Measure sharpness;
  Measure left_bias;
  Measure flip_rate;
  Record sides;  // Of the left side.
};

// One for each worker, from a fit with judges. The anonymous worker has no sharpness or accuracy.
std::vector<JudgeProfile> profile_judges(const Comparisons& data, const ScoreFit& fit,
                                         const GoldScores& gold, double level, Runtime& runtime);

}  // namespace crowd::comparisons
