#pragma once

#include "extension/sqlite/api.h"

namespace crowd {

// Adds every relation and function to the connection. Returns a result code.
int register_extension(sqlite3* db, char** message, const sqlite3_api_routines* api) noexcept;

}  // namespace crowd
