#pragma once

#include "core/kinds/classes/input/sheet_sample.h"

// Signs that a sheet is not the one row per item and one column per worker that it is read as.
namespace crowd {

// Whether the cells count votes, with a column per class.
bool holds_counts(const SheetSample& sample, SheetSample::Columns columns);

// Whether the cells agree down the columns rather than along the rows, which `id` names.
bool has_workers_as_rows(const SheetSample& sample, SheetSample::Columns columns,
                         std::string_view id);

}  // namespace crowd
