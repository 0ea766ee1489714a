#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "core/kinds/classes/model/votes.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

// The weighted vote on one item at a time. A class that nobody voted for scores 0, which can win,
// since weights can be negative. FewScores and ManyScores give the same answers.
namespace crowd {

// A label is kept unless another class beats it by more than this.
constexpr double kRelabelGain = 1e-9;

// For up to Width classes, in registers and without branches.
template <std::size_t Width>
class FewScores {
 public:
  static constexpr std::size_t kWidth = Width;

  explicit FewScores(std::uint32_t classes) : classes_(classes) {
    for (std::size_t k = classes; k < Width; ++k) blank_[k] = -HUGE_VAL;
  }

  CROWD_KERNEL void tally(std::span<const Vote> votes, std::span<const double> weights) {
    F64x4 sums[Width / 4];  // NOLINT(*-avoid-c-arrays): std::array would drop the attributes.
    for (std::size_t q = 0; q < Width / 4; ++q) sums[q] = as_f64x4(blank_.data())[q];
    for (const Vote& vote : votes) {
      const double* const one_hot = kOneHot.data() + Width - vote.label;
      for (std::size_t q = 0; q < Width / 4; ++q)
        sums[q] += as_f64x4(one_hot)[q] * weights[vote.worker];
    }
    F64x4 top = sums[0];
    F64x4 second = F64x4{} - HUGE_VAL;
    const auto merge = [&](F64x4 other_top, F64x4 other_second) {
      second = simd_max(simd_max(second, other_second), top < other_top ? top : other_top);
      top = simd_max(top, other_top);
    };
    for (std::size_t q = 1; q < Width / 4; ++q) merge(sums[q], second);
    merge(__builtin_shufflevector(top, top, 1, 0, 3, 2),
          __builtin_shufflevector(second, second, 1, 0, 3, 2));
    merge(__builtin_shufflevector(top, top, 2, 3, 0, 1),
          __builtin_shufflevector(second, second, 2, 3, 0, 1));
    top_ = top[0];
    second_ = second[0];
    for (std::size_t q = 0; q < Width / 4; ++q) {
      as_f64x4(scores_.data())[q] = sums[q];
      as_f64x4(leads_.data())[q] = sums[q] - (sums[q] == top ? second : top);
    }
  }

  std::span<const ClassId> contenders() const { return std::span(kClasses).first(classes_); }
  double operator[](ClassId label) const { return scores_[label]; }
  double top() const { return top_; }
  double lead(ClassId label) const { return leads_[label]; }
  // All leads, and then minus infinity up to Width.
  const double* leads() const { return leads_.data(); }
  ClassId best(ClassId excluded = kNoClass) const {
    const bool skips_top = excluded != kNoClass && scores_[excluded] == top_;
    const std::array levels = {top_, second_};
    const double wanted = levels[static_cast<std::size_t>(skips_top)];
    unsigned found = 1U << (classes_ - 1);  // Damaged weights may leave nothing to find.
    for (ClassId k = 0; k < Width; ++k) {
      found |= (static_cast<unsigned>(scores_[k] == wanted) & static_cast<unsigned>(k != excluded))
               << k;
    }
    return std::countr_zero(found);
  }

 private:
  static constexpr std::array<ClassId, 8> kClasses = {0, 1, 2, 3, 4, 5, 6, 7};
  static constexpr auto kOneHot = [] {
    std::array<double, 2 * Width> values{};
    values[Width] = 1;
    return values;
  }();

  std::uint32_t classes_;
  std::array<double, Width> blank_{};
  std::array<double, Width> scores_{};
  std::array<double, Width> leads_{};
  double top_ = 0;
  double second_ = 0;
};

// For any number of classes, at a cost linear in the item's votes.
class ManyScores {
 public:
  static constexpr std::size_t kWidth = 0;

  explicit ManyScores(std::uint32_t classes) : scores_(classes), listed_(classes) {}

  void tally(std::span<const Vote> votes, std::span<const double> weights) {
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
    auto first = static_cast<ClassId>(scores_.size() - 1);
    for (const ClassId label : contenders_) {
      if (label != excluded && scores_[label] == wanted) first = std::min(first, label);
    }
    return first;
  }

 private:
  std::vector<double> scores_;
  std::vector<std::uint8_t> listed_;
  std::vector<ClassId> contenders_;
  double top_ = 0;
  double second_ = 0;
};

// The classes, padded to the width of the FewScores that holds them, if one does.
constexpr std::size_t padded_classes(std::size_t classes) {
  return classes <= 8 ? padded_to_4(classes) : classes;
}

// Calls body(scores) with fresh scores of the type that suits `classes`, vectorised.
template <class Body>
void with_class_scores(std::uint32_t classes, const Body& body) {
  const auto run = [&]<class Scores>() {
    run_vectorised([&]() CROWD_KERNEL {
      Scores scores(classes);
      body(scores);
    });
  };
  if (classes <= 4) {
    run.template operator()<FewScores<4>>();
  } else if (classes <= 8) {
    run.template operator()<FewScores<8>>();
  } else {
    ManyScores scores(classes);
    body(scores);
  }
}

}  // namespace crowd
