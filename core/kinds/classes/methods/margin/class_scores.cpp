#include "core/kinds/classes/methods/margin/class_scores.h"

namespace crowd {

void ManyScores::tally(std::span<const Vote> votes, std::span<const double> weights) {
  for (const ClassId label : contenders_) {
    scores_[label] = 0;
    listed_[label] = 0;
  }
  contenders_.clear();
  const auto list = [&](ClassId label) {
    if (listed_[label] == 0) contenders_.push_back(label);
    listed_[label] = 1;
  };
  for (const auto [worker, label] : votes) {
    list(label);
    scores_[label] += weights[worker];
  }
  const std::size_t wanted = std::min(scores_.size(), contenders_.size() + 2);
  for (ClassId label = 0; contenders_.size() < wanted; ++label) list(label);
  top_ = second_ = -HUGE_VAL;
  for (const ClassId label : contenders_) {
    second_ = std::max(second_, std::min(top_, scores_[label]));
    top_ = std::max(top_, scores_[label]);
  }
}

ClassId ManyScores::best(ClassId excluded) const {
  const double wanted = excluded != kNoClass && scores_[excluded] == top_ ? second_ : top_;
  auto first = static_cast<ClassId>(scores_.size() - 1);
  for (const ClassId label : contenders_) {
    if (label != excluded && scores_[label] == wanted) first = std::min(first, label);
  }
  return first;
}

}  // namespace crowd
