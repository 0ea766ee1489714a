#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/engine/runtime.h"

namespace crowd {

// The order of a square matrix's rows that gives it the greatest trace: the row for each column.
// Entries are finite, at [row * size + column]. Rows stay in place unless moving them gains.
std::vector<std::size_t> greatest_trace_order(std::span<const double> matrix, std::size_t size,
                                              Runtime& runtime);

}  // namespace crowd
