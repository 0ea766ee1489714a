#pragma once

#include "core/kinds/classes/misreadings/sheet_sample.h"

// Signs that a sheet is not the one row per item and one column per worker that it is read as.
namespace crowd {

// Whether the cells count votes, with a column per class.
bool holds_counts(const SheetSample& sample, SheetSample::Columns columns);

// Whether the cells agree down the columns rather than along the rows, which `id` names.
bool has_workers_as_rows(const SheetSample& sample, SheetSample::Columns columns,
                         std::string_view id);
// Whether they agree along the rows alone, in a sheet that is read with a row per worker.
bool has_items_as_rows(const SheetSample& sample, SheetSample::Columns columns);

// Whether a survey form adds a column of this name to the answers.
bool is_form_column(std::string_view name);

}  // namespace crowd
