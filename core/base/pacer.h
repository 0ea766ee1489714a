#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/base/runtime.h"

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

// values.assign(size, 0) with polls: touching a few hundred fresh megabytes takes too long without.
template <class T>
void assign_zeros(std::vector<T>& values, std::size_t size, Runtime& runtime) {
  constexpr std::size_t kPiece = 1 << 18;
  values.clear();
  values.reserve(size);
  while (values.size() < size) {
    if (!values.empty()) runtime.poll();
    values.resize(std::min(size, values.size() + kPiece));
  }
}

}  // namespace crowd
