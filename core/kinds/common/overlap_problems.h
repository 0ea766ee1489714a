#pragma once

#include "core/kinds/common/answers.h"

namespace crowd {

// Warns if no worker's answer can be checked against another's.
inline void check_overlap(Answers& answers, std::uint64_t votes) {
  if (votes == 0) return;
  if (answers.workers.size() == 1 && !answers.anonymous) {
    answers.problems.push_back({"single_worker", Severity::warning, votes,
                                describe(answers.workers[0]),
                                "every vote is from one worker, whose answers are returned; check "
                                "that worker= names the right column"});
    return;
  }
  for (ItemId item = 0; item < answers.items.size(); ++item) {
    const auto rows = answers.rows.of(item);
    if (rows.size() < 2) continue;
    const WorkerId first = answers.rows.workers[rows.front()];
    if (first == answers.anonymous || first != answers.rows.workers[rows.back()]) return;
  }
  answers.problems.push_back(
      {"no_overlap", Severity::warning, votes, "",
       "no item has two votes, so only gold can tell who errs; have some items labelled twice"});
}

}  // namespace crowd
