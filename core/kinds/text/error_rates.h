#pragma once

#include <vector>

#include "core/kinds/text/alignment.h"

namespace crowd::text {

// The words at the crowd's rates that each worker starts with.
constexpr double kWorkerPull = 30;

// A worker's edits per word of the truth.
struct ErrorRates {
  double changed = 0;
  double dropped = 0;
  double added = 0;

  double total() const { return changed + dropped + added; }
};

// The workers' errors against the current results.
struct WorkerErrors {
  std::vector<Edits> of_row;      // All 0 for a row that nothing checks.
  std::vector<ErrorRates> rates;  // By worker, pulled towards the crowd's.
};

// `results` has each item's words, and `pins_gold` says that gold items have their gold there.
WorkerErrors count_errors(const Transcripts& transcripts,
                          std::span<const std::vector<WordId>> results, bool pins_gold,
                          Runtime& runtime);

}  // namespace crowd::text
