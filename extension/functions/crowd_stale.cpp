// crowd_stale(model): 1 if what the model was fitted on has changed since, else 0.

#include "extension/sqlite/function.h"
#include "extension/store/model_source.h"

namespace crowd {
namespace {

void report_staleness(Connection& connection, sqlite3_context* call, sqlite3_value* argument) {
  // SQLite keeps this for a constant name until the statement ends, which spares a scan per row.
  if (const void* const known = sqlite3_get_auxdata(call, 0)) {
    set_result(call, *static_cast<const bool*>(known));
    return;
  }
  const Source name = Source::from_argument(argument);
  const bool stale = is_stale(StoredModel(require_model(connection, name, "the argument")));
  set_result(call, stale);
  sqlite3_set_auxdata(call, 0, new bool(stale),
                      [](void* kept) { delete static_cast<bool*>(kept); });
}

}  // namespace

void register_crowd_stale(const SharedConnection& connection) {
  // It reads only tables that are given by name, as the relations do.
  register_scalar(connection->db, {"crowd_stale", 1, SQLITE_INNOCUOUS},
                  [connection](sqlite3_context* call, Arguments arguments) {
                    report_staleness(*connection, call, arguments[0]);
                  });
}

}  // namespace crowd
