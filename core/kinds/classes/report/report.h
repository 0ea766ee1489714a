#pragma once

#include <string>
#include <string_view>

#include "core/engine/runtime.h"
#include "core/engine/source_table.h"
#include "core/kinds/classes/result.h"

namespace crowd {

// A self-contained HTML page on fitted groups, of under 2 MB whatever the input. `source` leads to
// the tables of names= and items=, and `source_name` is the heading if title= gives none.
std::string write_report(const GroupedData& inputs, const SourceTable& source,
                         std::string_view source_name, Runtime& runtime);

}  // namespace crowd
