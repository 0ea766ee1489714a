#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/item_sweep.h"

// Voting in which a worker's weight is a skill from 0 to 1: the share of their votes held right.
namespace crowd {

// Measures how often each worker sides with the winner of a weighted vote.
class ConsensusAgreement {
 public:
  ConsensusAgreement(const Votes& votes, Runtime& runtime);

  // A pin always wins. Each of t tied classes wins 1/t, so that class order does not matter.
  std::vector<double> under(std::span<const double> skills);

 private:
  Votes votes_;
  std::vector<std::uint32_t> vote_counts_;
  ItemSweep sweep_;
};

// Each worker's `right` over their `judged` votes; for a worker with none, that of all together.
std::vector<double> shares_right(std::span<const double> right,
                                 std::span<const std::uint32_t> judged);

// Stores the skills as the weight block, and labels the votes with them.
Fit fit_with_skills(const Votes& votes, std::vector<double> skills, Context& context);

// Each class's share of the skill behind an item's votes, or of its votes if that skill is 0.
Posterior predict_with_skills(const Votes& votes, const Parameters& parameters,
                              const Options& options, Context& context);

}  // namespace crowd
