#pragma once

#include <algorithm>
#include <cstdint>

namespace crowd {

// Finds, in one pass, a worker who gives one answer whatever the item (Boyer and Moore's majority
// vote). Answers are told apart by a hash.
class UsualAnswer {
 public:
  void add(std::uint64_t answer, bool is_wrong) {
    ++answers_;
    if (lead_ == 0) {
      usual_ = answer;
      repeats_ = wrong_repeats_ = 0;
    }
    if (answer != usual_) {
      --lead_;
      return;
    }
    ++lead_;
    ++repeats_;
    wrong_repeats_ += is_wrong ? 1 : 0;
  }

  // Nine answers in ten are the same, and are wrong far more often than the worker says otherwise.
  bool is_constant() const {
    const double others = answers_ - repeats_;
    return others <= 0.1 * answers_ && wrong_repeats_ >= std::max(5.0, 5 * others);
  }

 private:
  std::uint64_t usual_ = 0;
  std::uint32_t answers_ = 0;
  std::uint32_t lead_ = 0;
  std::uint32_t repeats_ = 0;  // Since usual_ took the lead.
  std::uint32_t wrong_repeats_ = 0;
};

}  // namespace crowd
