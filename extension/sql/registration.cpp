#include "extension/sql/registration.h"

#include <mutex>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/kinds.h"
#include "core/port/export.h"
#include "extension/sqlite/barrier.h"

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
// The host's table of functions, which SQLite's interface demands be global, and its guard.
SQLITE_EXTENSION_INIT1

namespace crowd {
namespace {

#ifndef SQLITE_CORE
constinit std::mutex lease_mutex;
constinit std::size_t leases = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// Points the extension's calls at one copy of SQLite for as long as the result lives. A process can
// hold several, such as those of Python's sqlite3 and APSW, and a connection would crash in another
// copy's functions. So the result is null while another copy holds a lease.
std::shared_ptr<const void> lease_host(const sqlite3_api_routines* api) {
  {
    const std::scoped_lock lock(lease_mutex);
    if (leases == 0) sqlite3_api = api;  // Otherwise other threads may be reading it.
    if (sqlite3_api != api) return nullptr;
    ++leases;
  }
  return {api, [](const void* /*api*/) {
            const std::scoped_lock lock(lease_mutex);
            --leases;
          }};
}
#endif

void register_all(sqlite3* db, const std::shared_ptr<const void>& lease) {
  if (sqlite3_libversion_number() < 3039000) {
    throw Error(concat("this is SQLite ", sqlite3_libversion(), "; upgrade to 3.39 or later"));
  }
  // The deleter holds the lease until SQLite has dropped the last function and module.
  const SharedConnection connection(new Connection(db), [lease](Connection* done) { delete done; });
  RowScanner::register_sink(db, {connection, &connection->scanner});
  for (const Relation* relation : all_relations()) {
    register_relation(connection, *relation);
    if (relation->is_also_aggregate) register_json_aggregate(connection, *relation);
  }
  register_crowd_agreement(connection);
  register_crowd_majority(connection);
  register_crowd_model(connection);
  register_crowd_report(connection);
  register_scalars(connection);
}

#ifdef SQLITE_CORE
// Compiled into SQLite, the extension has one host and calls it directly.
int register_extension(sqlite3* db, char** message, const sqlite3_api_routines* /*api*/) noexcept {
  char* failure = nullptr;
  const int code = guard("sqlite-crowd", &failure, [&] { register_all(db, nullptr); });
  if (message != nullptr) {
    *message = failure;
  } else {
    sqlite3_free(failure);
  }
  return code;
}
#else
int register_extension(sqlite3* db, char** message, const sqlite3_api_routines* api) noexcept {
  // Without the table we cannot even allocate a message.
  if (api == nullptr) return SQLITE_MISUSE;
  std::shared_ptr<const void> lease;
  try {
    lease = lease_host(api);
  } catch (...) {
    return SQLITE_NOMEM;
  }
  char* failure = nullptr;
  int code = SQLITE_ERROR;
  if (lease) {
    code = guard("sqlite-crowd", &failure, [&] { register_all(db, lease); });
  } else {
    failure = api->mprintf(
        "sqlite-crowd: another copy of SQLite in this process is using this file; close its "
        "connections, or load a copy of the file");
  }
  if (message != nullptr) {
    *message = failure;
  } else {
    api->free(failure);
  }
  return code;
}
#endif

}  // namespace
}  // namespace crowd

extern "C" {

CROWD_EXPORT int sqlite3_crowd_init(sqlite3* db, char** message, const sqlite3_api_routines* api) {
  return crowd::register_extension(db, message, api);
}

// SQLite tries this name first, so the file loads under any name.
CROWD_EXPORT int sqlite3_extension_init(sqlite3* db, char** message,
                                        const sqlite3_api_routines* api) {
  // Not through the name above, which the loader may bind to another version in the process.
  return crowd::register_extension(db, message, api);
}
}
