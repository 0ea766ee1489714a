#pragma once

#include <map>

#include "core/base/runtime.h"
#include "core/data/votes.h"
#include "core/model/posterior.h"
#include "core/quality/panel.h"

// Twins are workers who nearly always agree. They may be copies, or simply right.
namespace crowd {

// The panel for a fit's posterior, in which twins share a voice if the others show that they err.
Panel convene_panel(const Votes& votes, const Posterior& posterior, Runtime& runtime);

// Were a voice always right, the others' belief in its answers would average the sum of their
// squared probabilities. This is how far it falls short.
struct Shortfall {
  double total = 0;
  double variance = 0;
  double distance = 0;  // Of the others' beliefs from the prior.
  double items = 0;

  // In standard errors. Twins who sometimes differ may err that often on their own.
  double z(double agreement) const;
};

// For each voice that several workers share.
std::map<WorkerId, Shortfall> shortfalls_of_twins(const Votes& votes, const Panel& panel,
                                                  Runtime& runtime);

}  // namespace crowd
