#pragma once

#include <algorithm>

#include "core/kinds/classes/quality/leave_one_out.h"

namespace crowd {

// What the others make of one worker's answer to one item.
struct CheckedVote {
  WorkerId worker;
  ClassId label;
  double weight;   // 1, shared among the worker's votes on the item.
  double support;  // q(answer)
  double gain;     // q(answer) - p(answer)
  const LeaveOneOut::Belief& belief;
  const LeaveOneOut::Item& item_model;
};

// Calls visit(CheckedVote) for each vote on an item that something else speaks about.
// `tables` are the per-worker vectors that `visit` reads.
template <class Visit, class... Tables>
void for_each_checked_vote(const Votes& votes, const LeaveOneOut& model, Runtime& runtime,
                           const Visit& visit, const Tables&... tables) {
  LeaveOneOut::Item item_model(model);
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (!model.is_checked(item)) continue;
    (prefetch_workers(votes, item, tables), ...);
    item_model.open(item);
    const std::optional<WorkerId> alone = model.only_varying_voter(item);
    const auto on_item = votes.on(item);
    for (auto vote = on_item.begin(); vote != on_item.end();) {
      const WorkerId worker = vote->worker;
      const auto end =
          std::find_if(vote, on_item.end(), [&](const Vote& v) { return v.worker != worker; });
      if (alone == model.leader(worker)) {
        vote = end;
        continue;
      }
      const double weight = 1 / static_cast<double>(end - vote);
      const LeaveOneOut::Belief belief = item_model.without(worker);
      for (; vote != end; ++vote) {
        runtime.poll(1);
        const double support = item_model.probability(belief, vote->label);
        visit(CheckedVote{worker, vote->label, weight, support,
                          support - model.prior()[vote->label], belief, item_model});
      }
    }
  }
}

}  // namespace crowd
