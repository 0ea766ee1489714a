#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "core/data/votes.h"

namespace crowd {

// A label is kept unless another class beats it by more than this.
constexpr double kRelabelGain = 1e-9;

// The weighted vote on one item at a time, at a cost that follows its votes and not the classes.
// A class that nobody voted for scores 0, which can win, since weights can be negative.
class ClassScores {
 public:
  explicit ClassScores(std::uint32_t classes)
      : classes_(classes), scores_(std::max(classes, kFewClasses)), listed_(classes) {
    if (classes > kFewClasses) return;
    contenders_.resize(classes);
    std::iota(contenders_.begin(), contenders_.end(), 0);
  }

  void tally(std::span<const Vote> votes, std::span<const double> weights) {
    double* const scores = scores_.data();
    if (classes_ <= kFewClasses) {
      std::fill_n(scores, kFewClasses, 0.0);
    } else {
      list_contenders(votes);
    }
    for (const auto [worker, label] : votes) scores[label] += weights[worker];
    double top = -HUGE_VAL;
    double second = -HUGE_VAL;
    for (const ClassId label : contenders_) {
      second = std::max(second, std::min(top, scores[label]));
      top = std::max(top, scores[label]);
    }
    top_ = top;
    second_ = second;
  }

  // Every class with a vote and, as far as there are any, at least the first two without.
  std::span<const ClassId> contenders() const { return contenders_; }
  double operator[](ClassId label) const { return scores_[label]; }
  double top() const { return top_; }
  // How far `label` is ahead of the best other class.
  double lead(ClassId label) const {
    return scores_[label] - (scores_[label] == top_ ? second_ : top_);
  }
  // The best class other than `excluded`, the first on a tie.
  ClassId best(ClassId excluded = kNoClass) const {
    const double wanted = excluded != kNoClass && scores_[excluded] == top_ ? second_ : top_;
    ClassId first = kNoClass;
    for (const ClassId label : contenders_) {
      first = std::min(first, label != excluded && scores_[label] == wanted ? label : kNoClass);
    }
    return first;
  }

 private:
  static constexpr std::uint32_t kFewClasses = 8;

  void list_contenders(std::span<const Vote> votes) {
    for (const ClassId label : contenders_) {
      scores_[label] = 0;
      listed_[label] = 0;
    }
    contenders_.clear();
    const auto list = [&](ClassId label) {
      if (listed_[label] == 0) contenders_.push_back(label);
      listed_[label] = 1;
    };
    for (const Vote& vote : votes) list(vote.label);
    const std::size_t wanted = std::min<std::size_t>(classes_, contenders_.size() + 2);
    for (ClassId label = 0; contenders_.size() < wanted; ++label) list(label);
  }

  std::uint32_t classes_;
  std::vector<double> scores_;
  std::vector<std::uint8_t> listed_;
  std::vector<ClassId> contenders_;
  double top_ = 0;
  double second_ = 0;
};

}  // namespace crowd
