#pragma once

#include <cstdint>
#include <vector>

#include "core/kinds/classes/model/votes.h"

namespace crowd {

struct CrowdDesign {
  std::uint32_t items = 100;
  std::uint32_t workers = 10;
  std::uint32_t classes = 3;
  std::uint32_t votes_per_item = 5;
  std::uint32_t spammers = 0;  // The last workers, who answer at random.
  std::uint32_t clones = 0;    // The workers before those, who all give one answer.
  std::uint64_t seed = 0;
};

// A seeded synthetic crowd. Each item has its own random stream, so none needs to be stored.
class Simulation {
 public:
  explicit Simulation(const CrowdDesign& design);

  const CrowdDesign& design() const { return design_; }
  ClassId truth(ItemId item) const;
  // The chance that `worker` is right. Errors are spread evenly over the other classes.
  double accuracy(WorkerId worker) const;
  // From distinct workers, in worker order.
  std::vector<Vote> votes_on(ItemId item) const;

 private:
  // The worker whose accuracy and answers a clone copies; any other worker is their own.
  WorkerId original_of(WorkerId worker) const;

  CrowdDesign design_;
};

}  // namespace crowd
