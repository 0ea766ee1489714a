#pragma once

#include "core/kinds/classes/input/history.h"
#include "extension/source/connection.h"
#include "core/kinds/classes/result.h"
#include "extension/source/source.h"

namespace crowd {

// Scans the source and its gold. Throws if the content holds an error.
GroupedData read_source(Connection& connection, const Source& source, const Request& request);

// The same for crowd_check: every error in the content, and whatever the method would refuse, is
// among the problems instead.
GroupedData check_source(Connection& connection, const Source& source, const Request& request);

// Adds the rows of a table or view shaped like worker_confusion. `by` is the option of that name.
void read_history_table(Connection& connection, const Source& table, std::string_view by,
                        History& history);

}  // namespace crowd
