#pragma once

#include <vector>

#include "core/kinds/marks/estimate.h"
#include "core/kinds/marks/nesting.h"
#include "core/kinds/marks/stages.h"

// The two methods. Each says what a candidate adds to the consensus, if anything.
namespace crowd::marks {

// What half of an item's workers or more marked: whole spans, or else candidates.
class MajorityRule {
 public:
  explicit MajorityRule(const MarkTable& table);
  void propose(ItemId item, std::uint32_t candidate, std::vector<Proposal>& proposals);

 private:
  const MarkTable& table_;
  MedianShape median_;
};

class ModelRule {
 public:
  // Fits the model, and sets the estimate's weights and rounds.
  ModelRule(const MarkTable& table, Estimate& estimate, Runtime& runtime);
  void propose(ItemId item, std::uint32_t candidate, std::vector<Proposal>& proposals) const;

 private:
  double count_agreement(std::span<const double> existence, Runtime& runtime);
  double set_confidences(std::span<const double> existence, double usual_agreement,
                         Runtime& runtime);

  const MarkTable& table_;
  double overlooking_;
  // By candidate.
  std::vector<Mark> marks_;
  std::vector<double> confidences_;
  std::vector<std::uint32_t> agreeing_;
  double least_confidence_ = 0;
};

}  // namespace crowd::marks
