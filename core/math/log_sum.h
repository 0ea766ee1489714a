#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace crowd {

// Sums the logarithms of positive normal numbers with one call of log per few hundred.
class LogSum {
 public:
  void add(double value) {
    constexpr std::uint64_t kFraction = (std::uint64_t{1} << 52) - 1;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    exponent_ += static_cast<std::int64_t>(bits >> 52) - 1023;
    product_ *= std::bit_cast<double>((bits & kFraction) | std::bit_cast<std::uint64_t>(1.0));
    if (product_ > 1e300) sum_ += std::log(std::exchange(product_, 1.0));
  }
  void add_log(double value) { sum_ += value; }
  double total() const {
    return sum_ + std::log(product_) + (static_cast<double>(exponent_) * std::numbers::ln2);
  }

 private:
  double sum_ = 0;
  double product_ = 1;
  std::int64_t exponent_ = 0;
};

}  // namespace crowd
