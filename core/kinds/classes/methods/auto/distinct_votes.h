#pragma once

#include <string>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// The workers whose votes add nothing: clones, beyond one vote for the group, and workers who give
// one label whatever the item.
class Redundancy {
 public:
  // One-class rules are not constant: where they vote is what they say.
  static Redundancy find(const Votes& votes, bool are_rules, Runtime& runtime);
  static Redundancy read(const Parameters& parameters, const Votes& votes);
  // Adds the notes, and gives each clone its leader's parameters.
  void write(Fit& fit) const;

  // A group votes under its lowest id: its commonest answer, or each of them on a tie. Constant
  // workers count only where nobody else voted, and then once for each label.
  Votes distinct_votes(const Votes& votes, Runtime& runtime) const;

  // Each worker's group; empty if nobody copies.
  std::span<const WorkerId> clone_groups() const;

 private:
  std::vector<WorkerId> leaders_;
  std::vector<double> constant_;  // Per worker, 1 or 0; empty if there is none.
};

// Divides the evidence of each vote on an item by the number of clones who share it, and takes away
// that of constant workers.
void discount_redundant(const Votes& votes, const Parameters& parameters, ItemId item,
                        std::span<double> evidence);

}  // namespace crowd
