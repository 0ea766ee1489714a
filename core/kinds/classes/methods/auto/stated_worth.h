#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/parameters.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/model/statements.h"

namespace crowd {

// Per worker, as StatedWorth lays it out. Absent if the fit had no probabilities.
constexpr std::string_view kStatedWorthBlock = "stated_worth";

// What each worker's stated probabilities add to the evidence of its plain vote.
class StatedWorth {
 public:
  // `belief` is what the plain votes say of each item, with the pins. Returns a note on the result.
  static std::string learn(const Votes& votes, const Posterior& belief, double say,
                           Parameters& parameters, Runtime& runtime);

  // Workers with the same entry in `leaders` are clones, who share one say. All must outlive it.
  StatedWorth(const Votes& votes, const Parameters& parameters, std::span<const WorkerId> leaders);

  // Sets what the item's probabilities add to the log-probability of each slot. False if nothing.
  bool lift(ItemId item, const Posterior& slots, std::vector<double>& lifts) const;
  // In the plain vote's `counts`, puts the probabilities that are worth something for their votes.
  void soften(ItemId item, const Posterior& slots, std::span<double> counts) const;
  // The share of the lifts that counts, as long as no gold proves more.
  double say() const { return say_; }
  // Adds `scale` times what each vote's probability says for `chosen` over `rival`.
  void add_evidence(ItemId item, ClassId chosen, ClassId rival, double scale,
                    std::span<double> evidence) const;

 private:
  std::span<const double> row_of(WorkerId worker) const;
  // Calls visit(answer, say), where clones share a say of 1.
  template <class Visit>
  void for_each_voice(ItemId item, const Visit& visit) const;

  const Votes& votes_;
  std::span<const WorkerId> leaders_;
  std::span<const double> rows_;  // Empty without probabilities, or without their worth.
  double say_ = 1;
};

}  // namespace crowd
