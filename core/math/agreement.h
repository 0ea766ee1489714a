#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/item_pass.h"

namespace crowd {

// One row of crowd_agreement.
struct Agreement {
  std::string_view metric;
  std::optional<double> value = {};
  std::optional<double> low = {};  // A 95% interval.
  std::optional<double> high = {};
  std::uint32_t items = 0;  // Those with votes from two workers or more.
  std::string note = {};    // What is measured, or why it cannot be.
};

// Sets the interval from the metric's values on resampled items.
void set_bootstrap_interval(Agreement& result, std::vector<double> resampled);

// How far apart two answers are, from 0 for equal ones. They may belong to different items.
using AnswerDistance = std::function<double(std::uint32_t first, std::uint32_t second)>;

// The rows alpha and raw for answers of any form, one from each worker: Krippendorff's alpha, and
// 1 less the mean distance within an item. `starts` groups the answers by item, and `distance`,
// which must poll, is called `distance_name` in the notes. Pairs are sampled where there are many.
std::vector<Agreement> agreement_by_distance(ItemStarts starts, const AnswerDistance& distance,
                                             std::string_view distance_name, std::uint64_t seed,
                                             Runtime& runtime);

}  // namespace crowd
