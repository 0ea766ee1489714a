#include "core/kinds/classes/input/simulation.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"

namespace crowd {
namespace {

enum class Draw : std::uint8_t { truth, skill, panel, answer };

Random stream(const CrowdDesign& design, Draw draw, std::uint64_t index) {
  return Random(mix_bits(design.seed) + static_cast<std::uint64_t>(draw), index);
}

}  // namespace

Simulation::Simulation(const CrowdDesign& design) : design_(design) {
  if (design.votes_per_item > design.workers) {
    throw Error(concat("votes_per_item=", design.votes_per_item, " is more than workers=",
                       design.workers, "; lower the first or raise the second"));
  }
  if (std::uint64_t{design.spammers} + design.clones > design.workers) {
    throw Error(concat("spammers and clones add up to more than workers=", design.workers,
                       "; lower them or raise workers"));
  }
}

ClassId Simulation::truth(ItemId item) const {
  return stream(design_, Draw::truth, item).below(design_.classes);
}

WorkerId Simulation::original_of(WorkerId worker) const {
  const WorkerId first_spammer = design_.workers - design_.spammers;
  return worker < first_spammer ? std::min(worker, first_spammer - design_.clones) : worker;
}

double Simulation::accuracy(WorkerId worker) const {
  const double chance = 1.0 / design_.classes;
  if (worker >= design_.workers - design_.spammers) return chance;
  const double skill = 0.3 + (0.6 * stream(design_, Draw::skill, original_of(worker)).uniform());
  return skill + ((1 - skill) * chance);
}

std::vector<Vote> Simulation::votes_on(ItemId item) const {
  // Floyd's sampling without replacement.
  Random panel_draws = stream(design_, Draw::panel, item);
  std::set<WorkerId> panel;
  for (WorkerId last = design_.workers - design_.votes_per_item; last < design_.workers; ++last) {
    if (!panel.insert(panel_draws.below(last + 1)).second) panel.insert(last);
  }
  const ClassId right = truth(item);
  std::vector<Vote> votes;
  votes.reserve(panel.size());
  for (const WorkerId worker : panel) {
    Random draws = stream(design_, Draw::answer, (std::uint64_t{item} << 32) | original_of(worker));
    const bool errs = draws.uniform() >= accuracy(worker);
    const ClassId shift = errs ? 1 + draws.below(design_.classes - 1) : 0;
    votes.push_back({worker, (right + shift) % design_.classes});
  }
  return votes;
}

}  // namespace crowd
