#pragma once

#include <memory>

#include "extension/sqlite/api.h"

namespace crowd {

// Points the extension's calls at one copy of SQLite for as long as the result lives. A process can
// hold several, such as those of Python's sqlite3 and APSW, and a connection would crash in another
// copy's functions. So the result is null while another copy holds a lease.
std::shared_ptr<const void> lease_host(const sqlite3_api_routines* api);

}  // namespace crowd
