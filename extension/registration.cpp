#include "extension/registration.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/sqlite/barrier.h"
#include "extension/sqlite/host_lease.h"
#include "extension/table/module.h"

namespace crowd {

#define CROWD_FUNCTION(name) void register_##name(const SharedConnection&);
#include "extension/functions.def"
#undef CROWD_FUNCTION

namespace {

void register_all(sqlite3* db, const std::shared_ptr<const void>& lease) {
  if (sqlite3_libversion_number() < 3040000) {
    throw Error(concat("this is SQLite ", sqlite3_libversion(), "; upgrade to 3.40 or later"));
  }
  // The deleter holds the lease until SQLite has dropped the last function and module.
  const SharedConnection connection(new Connection(db), [lease](Connection* done) { delete done; });
  RowScanner::register_sink(db, {connection, &connection->scanner});
  for (const Relation* relation : all_relations()) register_relation(connection, *relation);
#define CROWD_FUNCTION(name) register_##name(connection);
#include "extension/functions.def"
#undef CROWD_FUNCTION
}

}  // namespace

int register_extension(sqlite3* db, char** message, const sqlite3_api_routines* api) noexcept {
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

}  // namespace crowd
