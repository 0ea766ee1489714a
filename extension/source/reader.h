#pragma once

#include "extension/source/connection.h"
#include "extension/source/request.h"
#include "extension/source/source.h"
#include "extension/source/study.h"

namespace crowd {

// Scans the source and its gold. Throws if the content holds an error.
Study read_source(Connection& connection, const Source& source, const Request& request);

// The same for crowd_check: every error in the content, and whatever the method would refuse, is
// among the problems instead.
Study check_source(Connection& connection, const Source& source, const Request& request);

}  // namespace crowd
