#include "core/kinds/classes/report/findings.h"

#include <algorithm>
#include <numeric>

#include "core/kinds/classes/quality/assessment.h"
#include "core/kinds/classes/quality/overlap.h"

namespace crowd {

Findings::Findings(const ReportSubject& subject, Runtime& runtime)
    : pairs_compared(overlaps_are_cheap(subject.votes)),
      items_by_class(subject.votes.classes()),
      commonest_classes(subject.votes.classes()) {
  const Votes& votes = subject.votes;
  const Posterior& posterior = subject.fit.posterior;
  AgreementRequest request = subject.agreement;
  request.with_intervals = false;
  alpha = measure_agreement(votes, request, runtime).front();

  const LeaveOneOut model = fit_leave_one_out(votes, posterior, runtime);
  workers = assess_workers(votes, subject.fit, runtime, &model);
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    if (is_flagged(workers[worker])) flagged.push_back(worker);
  }
  std::ranges::stable_sort(flagged, {},
                           [&](WorkerId id) { return workers[id].accuracy.value_or(2); });
  const ReviewQueue queue =
      review_queue(votes, subject.method, posterior, model, workers, subject.anonymous, runtime);
  for (const ReviewEntry& entry : queue.entries) {
    if (!entry.reason || to_review.size() == kMostReviewed) break;
    to_review.push_back(entry);
  }

  const auto keep_if_among_worst = [&](const WorkerPair& pair) {
    if (pair.flag == PairFlag::ok) return;
    ++(pair.flag == PairFlag::clone ? clone_pairs : correlated_pairs);
    const auto gravity = [](const WorkerPair& p) { return std::pair(p.flag, *p.shared_error_z); };
    worst_pairs.insert(
        std::ranges::upper_bound(worst_pairs, gravity(pair), std::greater(), gravity), pair);
    if (worst_pairs.size() > kMostPairs) worst_pairs.pop_back();
  };
  if (pairs_compared) for_each_pair(votes, model, kFewestToJudge, runtime, keep_if_among_worst);

  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(128);
    const Verdict verdict = posterior.verdict(item);
    ++items_by_class[verdict.label];
    count_in_bin(items_by_confidence, verdict.confidence);
    if (verdict.confidence < kDoubtfulConfidence - 1e-9) ++doubtful_items;
  }
  doubtful_share = static_cast<double>(doubtful_items) / votes.items();
  const std::vector<std::uint32_t> votes_by_class = votes.count_by_class();
  std::iota(commonest_classes.begin(), commonest_classes.end(), ClassId{0});
  std::ranges::stable_sort(commonest_classes, std::greater(), [&](ClassId label) {
    return std::pair(items_by_class[label], votes_by_class[label]);
  });
}

void count_in_bin(std::span<std::size_t> bins, double share) {
  const auto bin = static_cast<std::size_t>((share * static_cast<double>(bins.size())) + 1e-9);
  ++bins[std::min(bin, bins.size() - 1)];
}

}  // namespace crowd
