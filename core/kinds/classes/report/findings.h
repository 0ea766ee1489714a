#pragma once

#include <array>
#include <vector>

#include "core/kinds/classes/quality/pairs.h"
#include "core/kinds/classes/quality/review.h"
#include "core/kinds/classes/quality/workers.h"
#include "core/kinds/classes/report/report.h"

namespace crowd {

// Everything that the sections of one fit show.
struct Findings {
  static constexpr std::size_t kMostPairs = 15;
  static constexpr double kDoubtfulConfidence = 0.8;

  Findings(const ReportSubject& subject, Runtime& runtime);

  std::array<Agreement, kMetricNames.size()> agreement;
  std::vector<WorkerQuality> workers;
  ReviewQueue queue;

  bool pairs_compared = false;
  std::vector<WorkerPair> worst_pairs;  // Clones first.
  std::size_t clone_pairs = 0;
  std::size_t correlated_pairs = 0;

  std::vector<std::size_t> items_by_class;
  std::vector<ClassId> commonest_classes;  // All of them, by their items and then their votes.
  std::array<std::size_t, 20> items_by_confidence{};
  std::size_t doubtful_items = 0;
};

// Counts `share` in one of equal bins from 0 to 1.
void count_in_bin(std::span<std::size_t> bins, double share);

}  // namespace crowd
