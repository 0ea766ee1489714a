#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/kinds/classes/misreadings/sheet_sample.h"

// Finds the columns of a sheet that were computed from the others, such as their majority.
namespace crowd {

struct DerivedColumn {
  std::size_t column;
  std::string_view sign;  // Follows "the column X".
};

// By their names and by what they hold. Those that are found are taken out of `columns`.
std::vector<DerivedColumn> take_derived_columns(const SheetSample& sample,
                                                std::vector<std::size_t>& columns);

// The column that holds the sum of the others, if there is one.
std::optional<std::size_t> find_sum_column(const SheetSample& sample, SheetSample::Columns columns);

// Whether it is "count", "n", "Freq" or the like.
bool names_a_count(std::string_view column);

}  // namespace crowd
