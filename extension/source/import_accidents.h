#pragma once

#include <string>
#include <vector>

#include "extension/sqlite/row_scanner.h"

namespace crowd {

// For a source whose columns were not found: what seems to have gone wrong and its cure, in whole
// sentences, or nothing.
std::string diagnose_import(sqlite3* db, const FromClause& from,
                            const std::vector<std::string>& columns, bool read_as_wide);

}  // namespace crowd
