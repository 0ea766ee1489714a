#pragma once

#include <span>
#include <string>

#include "core/engine/source_table.h"
#include "core/ingest/column_finder.h"

// What the shell's .import leaves behind when a file is not the plain CSV that it expects. Each
// function gives the cause and its cure in whole sentences, or nothing. `columns` are the source's.
namespace crowd {

// Signs that hold even if the columns were found: another format, line ending or separator.
std::string diagnose_format(SourceTable& source, std::span<const std::string> columns);

// Whether the column names seem to be a title, or the first row of the data.
std::string diagnose_header(SourceTable& source, std::span<const std::string> columns);

// Throws if diagnose_format finds a cause.
void refuse_import_accident(SourceTable& source, std::span<const std::string> columns);

// The error for roles that have no column, with `suggestion` unless the header explains it.
[[noreturn]] void refuse_lacking_columns(SourceTable& source, std::span<const std::string> columns,
                                         const ColumnFinder& finder,
                                         std::span<const std::string> lacking,
                                         const std::string& suggestion);

}  // namespace crowd
