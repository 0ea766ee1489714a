#include "extension/registration.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/sqlite/barrier.h"
#include "extension/table/module.h"

namespace crowd {

#define CROWD_FUNCTION(name) void register_##name(const SharedConnection&);
#include "extension/functions.def"
#undef CROWD_FUNCTION

int register_extension(sqlite3* db, char** message) noexcept {
  char* failure = nullptr;
  const int code = guard("sqlite-crowd", &failure, [&] {
    if (sqlite3_libversion_number() < 3040000) {
      throw Error(concat("this is SQLite ", sqlite3_libversion(), "; upgrade to 3.40 or later"));
    }
    const auto connection = std::make_shared<Connection>(db);
    RowScanner::register_sink(db, {connection, &connection->scanner});
    for (const Relation* relation : all_relations()) register_relation(connection, *relation);
#define CROWD_FUNCTION(name) register_##name(connection);
#include "extension/functions.def"
#undef CROWD_FUNCTION
  });
  if (message != nullptr) {
    *message = failure;
  } else {
    sqlite3_free(failure);
  }
  return code;
}

}  // namespace crowd
