// The Hungarian method, by shortest augmenting paths: size^3 steps at worst, and size^2 when each
// column has a row of its own that suits it best.

#include "core/math/assignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace crowd {

std::vector<std::size_t> greatest_trace_order(std::span<const double> matrix, std::size_t size,
                                              Runtime& runtime) {
  // Each row is added by the cheapest chain of reassignments that makes room for it. The chain
  // starts from an extra column, number `size`, which also stands for "no row".
  std::vector<std::size_t> row_of(size + 1, size);
  std::vector<double> row_price(size);
  std::vector<double> column_price(size + 1);
  for (std::size_t row = 0; row < size; ++row) {
    std::vector<double> distance(size, HUGE_VAL);
    std::vector<std::size_t> reached_from(size);
    std::vector<char> settled(size + 1);
    // Of equally near columns a free one comes first, or many unused classes would cost size^3.
    const auto rank = [&](std::size_t at) { return std::pair(distance[at], row_of[at] != size); };
    std::size_t column = size;
    row_of[column] = row;
    while (row_of[column] != size) {
      settled[column] = 1;
      std::size_t nearest = size;
      for (std::size_t other = 0; other < size; ++other) {
        if (settled[other] != 0) continue;
        const std::size_t from = row_of[column];
        const double cost = -matrix[(from * size) + other] - row_price[from] - column_price[other];
        if (cost < distance[other]) {
          distance[other] = cost;
          reached_from[other] = column;
        }
        if (nearest == size || rank(other) < rank(nearest)) nearest = other;
      }
      const double advance = distance[nearest];
      for (std::size_t other = 0; other <= size; ++other) {
        if (settled[other] != 0) {
          row_price[row_of[other]] += advance;
          column_price[other] -= advance;
        } else {
          distance[other] -= advance;
        }
      }
      column = nearest;
      runtime.poll(size);
    }
    for (; column != size; column = reached_from[column]) {
      row_of[column] = row_of[reached_from[column]];
    }
  }
  row_of.pop_back();
  double gain = 0;
  double trace = 0;
  for (std::size_t column = 0; column < size; ++column) {
    gain += matrix[(row_of[column] * size) + column] - matrix[(column * size) + column];
    trace += matrix[(column * size) + column];
  }
  if (gain <= 1e-12 * std::abs(trace)) std::iota(row_of.begin(), row_of.end(), 0);
  return row_of;
}

}  // namespace crowd
