#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/kinds/classes/quality/pairs.h"
#include "core/kinds/classes/quality/review.h"
#include "core/kinds/classes/quality/workers.h"
#include "core/kinds/classes/report/subject.h"

namespace crowd {

// Everything that the sections of one fit show.
struct Findings {
  static constexpr std::size_t kMostPairs = 15;
  static constexpr std::size_t kMostReviewed = 15;
  static constexpr double kDoubtfulConfidence = 0.8;

  Findings(const ReportSubject& subject, Runtime& runtime);

  Agreement alpha;  // Without its interval, which is too slow for each of many groups.
  std::vector<WorkerQuality> workers;
  std::vector<WorkerId> flagged;       // The least accurate first.
  std::vector<ReviewEntry> to_review;  // The head of the queue.

  bool pairs_compared = false;
  std::vector<WorkerPair> worst_pairs;  // Clones first.
  std::size_t clone_pairs = 0;
  std::size_t correlated_pairs = 0;

  std::vector<std::size_t> items_by_class;
  std::vector<ClassId> commonest_classes;  // All of them, by their items and then their votes.
  std::array<std::size_t, 20> items_by_confidence{};
  std::size_t doubtful_items = 0;
  double doubtful_share = 0;
};

// The first `count` workers by `key`, in its order.
template <class Key>
std::vector<WorkerId> first_by(std::span<const WorkerQuality> workers, std::size_t count,
                               const Key& key) {
  std::vector<WorkerId> ids(workers.size());
  std::iota(ids.begin(), ids.end(), WorkerId{0});
  count = std::min(count, ids.size());
  std::ranges::partial_sort(ids, ids.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](WorkerId id) { return std::pair(key(workers[id]), id); });
  ids.resize(count);
  return ids;
}

// Counts `share` in one of equal bins from 0 to 1.
void count_in_bin(std::span<std::size_t> bins, double share);

}  // namespace crowd
