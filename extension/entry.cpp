#include <atomic>

#include "extension/registration.h"
#include "extension/sqlite_crowd.h"

// The host's table of functions: the one global that SQLite's interface demands.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
SQLITE_EXTENSION_INIT1

extern "C" {

__attribute__((visibility("default"))) int sqlite3_crowd_init(sqlite3* db, char** message,
                                                              const sqlite3_api_routines* api) {
  // Without the table we cannot even allocate a message.
  if (api == nullptr) return SQLITE_MISUSE;
  // Written only when it changes, since other threads' connections are reading it.
  const std::atomic_ref shared_api(sqlite3_api);
  const sqlite3_api_routines* seen = shared_api.load();
  while (seen != api && !shared_api.compare_exchange_weak(seen, api)) {
  }
  return crowd::register_extension(db, message);
}

// SQLite tries this name first, so the file loads under any name.
__attribute__((visibility("default"))) int sqlite3_extension_init(sqlite3* db, char** message,
                                                                  const sqlite3_api_routines* api) {
  return sqlite3_crowd_init(db, message, api);
}
}
