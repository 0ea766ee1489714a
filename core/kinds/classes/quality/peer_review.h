#pragma once

#include <algorithm>

#include "core/kinds/classes/quality/panel.h"

namespace crowd {

// What the others make of one worker's answer to one item.
struct Review {
  WorkerId worker;
  ClassId label;
  double weight;   // 1, shared among the worker's votes on the item.
  double support;  // q(answer)
  double gain;     // q(answer) - p(answer)
  const Panel::Belief& belief;
  const Panel::Hearing& hearing;
};

// Calls visit(Review) for each vote on an item that something else speaks about.
// `tables` are the per-worker vectors that `visit` reads.
template <class Visit, class... Tables>
void for_each_review(const Votes& votes, const Panel& panel, Runtime& runtime, const Visit& visit,
                     const Tables&... tables) {
  Panel::Hearing hearing(panel);
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (!panel.is_checked(item)) continue;
    (prefetch_workers(votes, item, tables), ...);
    hearing.open(item);
    const std::optional<WorkerId> alone = panel.only_witness(item);
    const auto on_item = votes.on(item);
    for (auto vote = on_item.begin(); vote != on_item.end();) {
      const WorkerId worker = vote->worker;
      const auto end =
          std::find_if(vote, on_item.end(), [&](const Vote& v) { return v.worker != worker; });
      if (alone == panel.voice(worker)) {
        vote = end;
        continue;
      }
      const double weight = 1 / static_cast<double>(end - vote);
      const Panel::Belief belief = hearing.without(worker);
      for (; vote != end; ++vote) {
        runtime.poll(1);
        const double support = hearing.probability(belief, vote->label);
        visit(Review{worker, vote->label, weight, support, support - panel.prior()[vote->label],
                     belief, hearing});
      }
    }
  }
}

}  // namespace crowd
