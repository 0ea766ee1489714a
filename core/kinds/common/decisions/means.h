#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/kinds/common/decisions/predictions.h"

// The true mean of each quantity over a part's items.
namespace crowd {

struct ShareRow {
  std::size_t part;
  Quantity label;
  MeanEstimate estimate;       // Without enough random gold, only what gold alone might give.
  double future_variance = 0;  // What population=future adds.
  std::optional<Interval> share = {};  // None without enough random gold.
  std::optional<double> judged_share = {};
};

// A row for each part and quantity, under the options level and population.
std::vector<ShareRow> estimate_shares(const Predictions& fit, std::span<const CheckedPart> parts,
                                      const Options& options, Runtime& runtime);

// With its notes.
constexpr double kBytesPerDecisionRow = 600;

}  // namespace crowd
