#pragma once

#include "core/kinds/classes/input/history.h"
#include "extension/source/connection.h"
#include "extension/source/request.h"
#include "extension/source/source.h"

namespace crowd {

// Reads the model, table or view that the option history names. `request` must outlive the result.
History read_history(Connection& connection, const Source& source, const Request& request);

}  // namespace crowd
