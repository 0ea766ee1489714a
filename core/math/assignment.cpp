// The Hungarian method, by shortest augmenting paths: size^3 steps at worst, and size^2 when each
// column has a row of its own that suits it best.

#include "core/math/assignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/engine/runtime.h"

namespace crowd {
namespace {

class Matching {
 public:
  Matching(std::span<const double> gains, std::size_t size, Runtime& runtime)
      : gains_(gains),
        size_(size),
        runtime_(runtime),
        row_of_(size + 1, size),
        row_price_(size),
        column_price_(size + 1) {}

  // Finds the cheapest chain of reassignments that makes room for `row`. The chain starts from an
  // extra column, number size_, which is also the row of a free column.
  void add(std::size_t row) {
    std::vector<double> distance(size_, HUGE_VAL);
    std::vector<std::size_t> reached_from(size_);
    std::vector<char> settled(size_ + 1);
    std::size_t column = size_;
    row_of_[column] = row;
    while (row_of_[column] != size_) {
      settled[column] = 1;
      std::size_t nearest = size_;
      for (std::size_t other = 0; other < size_; ++other) {
        if (settled[other] != 0) continue;
        if (const double cost = reduced_cost(row_of_[column], other); cost < distance[other]) {
          distance[other] = cost;
          reached_from[other] = column;
        }
        if (nearest == size_ || rank(other, distance) < rank(nearest, distance)) nearest = other;
      }
      const double advance = distance[nearest];
      for (std::size_t other = 0; other <= size_; ++other) {
        if (settled[other] != 0) {
          row_price_[row_of_[other]] += advance;
          column_price_[other] -= advance;
        } else {
          distance[other] -= advance;
        }
      }
      column = nearest;
      runtime_.poll(size_);
    }
    for (; column != size_; column = reached_from[column]) {
      row_of_[column] = row_of_[reached_from[column]];
    }
  }

  std::vector<std::size_t> rows() const { return {row_of_.begin(), row_of_.end() - 1}; }

 private:
  double reduced_cost(std::size_t row, std::size_t column) const {
    return -gains_[(row * size_) + column] - row_price_[row] - column_price_[column];
  }
  // Of equally near columns a free one comes first, or many unused classes would cost size^3.
  std::pair<double, bool> rank(std::size_t column, const std::vector<double>& distance) const {
    return {distance[column], row_of_[column] != size_};
  }

  std::span<const double> gains_;
  std::size_t size_;
  Runtime& runtime_;
  std::vector<std::size_t> row_of_;
  std::vector<double> row_price_;
  std::vector<double> column_price_;
};

}  // namespace

std::vector<std::size_t> greatest_trace_order(std::span<const double> matrix, std::size_t size,
                                              Runtime& runtime) {
  Matching matching(matrix, size, runtime);
  for (std::size_t row = 0; row < size; ++row) matching.add(row);
  std::vector<std::size_t> order = matching.rows();
  double gain = 0;
  double trace = 0;
  for (std::size_t column = 0; column < size; ++column) {
    gain += matrix[(order[column] * size) + column] - matrix[(column * size) + column];
    trace += matrix[(column * size) + column];
  }
  if (gain <= 1e-12 * std::abs(trace)) std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace crowd
