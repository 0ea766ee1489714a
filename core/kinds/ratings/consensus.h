#pragma once

#include "core/kinds/ratings/raters.h"

namespace crowd::ratings {

// `ratings` must outlive it.
class RatingConsensus final : public Consensus {
 public:
  RatingConsensus(const Ratings& of_ratings, const Options& options, bool with_pins,
                  Runtime& runtime);

  std::unique_ptr<Rows> rows(const Options& options, Runtime& runtime) const override;
  std::vector<WorkerRecord> workers(Runtime& runtime) const override;
  std::vector<Measure> measures(Runtime& runtime) const override {
    return assess(runtime).measures;
  }
  GoldScore score(Runtime& runtime) const override { return score_ratings(ratings, fit, runtime); }
  // Both are in report.cpp.
  std::vector<ItemId> disputed_items(Runtime& runtime) const override;
  Html sections(std::span<const ItemId> disputed, const ReportNames& names, const Options& options,
                Runtime& runtime) const override;

  const Ratings& ratings;
  bool pins_gold;
  RatingFit fit;

 private:
  RaterTables assess(Runtime& runtime) const;
};

}  // namespace crowd::ratings
