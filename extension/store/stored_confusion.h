#pragma once

#include <cstdint>
#include <span>
#include <vector>

// One worker's rows of the confusion table.
namespace crowd {

struct StoredCell {
  std::uint64_t cell;  // true * classes + given.
  double probability;
  double count;
};

// The position of a worker's first cell. Cells without evidence may be left out after it.
inline std::uint64_t first_cell_of(std::uint32_t number, std::uint32_t classes) {
  return std::uint64_t{number} * classes * classes;
}

// WorkerProfile::confusion. Cells that are left out share the rest of their row evenly.
std::vector<double> record_of_cells(std::span<const StoredCell> cells, std::uint32_t classes,
                                    std::uint32_t votes);

}  // namespace crowd
