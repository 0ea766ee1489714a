#pragma once

#include <cstddef>

#include "core/engine/runtime.h"

namespace crowd {

// Polls by the work done, for loops whose steps cost anything from a few to millions of operations.
// Each thread needs its own.
class Pacer {
 public:
  explicit Pacer(Runtime& runtime) : runtime_(runtime) {}

  void spend(std::size_t operations) {
    spent_ += operations;
    if (spent_ < kOperationsPerPoll) return;
    spent_ = 0;
    runtime_.poll();
  }

 private:
  static constexpr std::size_t kOperationsPerPoll = 1 << 15;

  Runtime& runtime_;
  std::size_t spent_ = 0;
};

}  // namespace crowd
