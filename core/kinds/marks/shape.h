#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>

namespace crowd::marks {

// Rounds a computed position, so that 0.3 - 0.1 is 0.2. `magnitude` is that of its operands.
inline double without_noise(double value, double magnitude) {
  constexpr double kDigits = 13;
  if (value == std::floor(value)) return value;
  const double scale = std::pow(10, kDigits - std::ceil(std::log10(magnitude)));
  return scale > 1 && std::isfinite(scale) ? std::round(value * scale) / scale : value;
}

// An upright rectangle. A span is one of height 1, so that all geometry serves both.
struct Shape {
  std::array<double, 2> low;
  std::array<double, 2> high;

  static Shape span(double start, double end) { return {{start, 0}, {end, 1}}; }

  double size(std::size_t axis) const { return high[axis] - low[axis]; }
  double rounded_size(std::size_t axis) const {
    return without_noise(size(axis), std::max(std::abs(low[axis]), std::abs(high[axis])));
  }
  double area() const { return size(0) * size(1); }
  bool contains(const Shape& other) const {
    return low[0] <= other.low[0] && low[1] <= other.low[1] && other.high[0] <= high[0] &&
           other.high[1] <= high[1];
  }
  bool operator==(const Shape&) const = default;
  auto operator<=>(const Shape&) const = default;  // By the left edge first.
};

// Intersection over union. It is 1 for equal shapes, empty ones too, and for no others.
inline double iou(const Shape& one, const Shape& other) {
  const auto shared = [&](std::size_t axis) {
    return std::min(one.high[axis], other.high[axis]) - std::max(one.low[axis], other.low[axis]);
  };
  if (shared(1) < 0 || shared(0) < 0) return 0;
  if (one == other) return 1;
  constexpr double kBelowOne = 1 - 1e-12;
  const double both = shared(0) * shared(1);
  return both > 0 ? std::min(both / (one.area() + other.area() - both), kBelowOne) : 0;
}

}  // namespace crowd::marks
