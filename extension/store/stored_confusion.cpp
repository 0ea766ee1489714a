#include "extension/store/stored_confusion.h"

#include <algorithm>

#include "core/kinds/classes/next/labelling_state.h"

namespace crowd {

std::vector<double> record_of_cells(std::span<const StoredCell> cells, std::uint32_t classes,
                                    std::uint32_t votes) {
  if (classes > kMostMatrixClasses) {
    double right = 0;
    for (const StoredCell& cell : cells) {
      if (cell.cell / classes == cell.cell % classes) right += cell.count;
    }
    return {rate_of_right_answers(std::clamp<double>(right, 0, votes), votes)};
  }
  constexpr double kLeftOut = -1;
  std::vector<double> matrix(std::size_t{classes} * classes, kLeftOut);
  for (const StoredCell& cell : cells) {
    matrix[static_cast<std::size_t>(cell.cell)] = std::max(0.0, cell.probability);
  }
  for (std::size_t truth = 0; truth < classes; ++truth) {
    const auto row = std::span(matrix).subspan(truth * classes, classes);
    const auto left_out = static_cast<double>(std::ranges::count(row, kLeftOut));
    if (left_out == 0) continue;
    double rest = 1;
    for (const double probability : row) rest -= std::max(0.0, probability);
    std::ranges::replace(row, kLeftOut, std::max(0.0, rest) / left_out);
  }
  return matrix;
}

}  // namespace crowd
