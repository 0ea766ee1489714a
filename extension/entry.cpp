#include "extension/registration.h"
#include "extension/sqlite_crowd.h"

extern "C" {

__attribute__((visibility("default"))) int sqlite3_crowd_init(sqlite3* db, char** message,
                                                              const sqlite3_api_routines* api) {
  // Without the table we cannot even allocate a message.
  if (api == nullptr) return SQLITE_MISUSE;
  return crowd::register_extension(db, message, api);
}

// SQLite tries this name first, so the file loads under any name.
__attribute__((visibility("default"))) int sqlite3_extension_init(sqlite3* db, char** message,
                                                                  const sqlite3_api_routines* api) {
  return sqlite3_crowd_init(db, message, api);
}
}
