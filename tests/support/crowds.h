#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/kinds/classes/input/simulation.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/registry.h"

namespace crowd::test {

struct LabelSet {
  Votes votes;
  std::vector<ClassId> truth;  // Per item; kNoClass where it is not known.
};

// One list of votes per item, in any order.
Votes votes_from_lists(const std::vector<std::vector<Vote>>& lists, std::uint32_t workers,
                       std::uint32_t classes);

// Adds `smoothing` to every count and scales the prior and each row to sum to 1.
ConfusionModel smoothed(ConfusionModel counts, double smoothing);

// A set from the folder $CROWD_DATA (default ../shared/data). If it is absent this says that the
// test is skipped, or fails it when $CI is set.
std::optional<LabelSet> public_set(std::string_view name);

LabelSet simulated(const CrowdDesign& design);

// Error in percent of the known answers. A t-way tie that holds the truth is 1/t right.
double error_percent(const Posterior& posterior, const std::vector<ClassId>& truth);

Fit fit_with(std::string_view method, const Votes& votes, std::string_view options = "",
             unsigned threads = 1);

}  // namespace crowd::test
