#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/query/model.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

// crowd_sql(select [, values]): a query as a source. It is direct-only and returns a pointer, which
// no table can hold, so a database file can never make the extension run SQL text.
void wrap_query(sqlite3_context* call, Arguments arguments) {
  const Value text = arguments.empty() ? Value() : read_value(arguments[0]);
  std::string_view sql = text.is_text() ? trim(text.bytes()) : "";
  while (sql.ends_with(';')) sql = trim(sql.substr(0, sql.size() - 1));
  if (sql.empty()) {
    throw Error("pass the text of a query, as in crowd_sql('SELECT item, worker, label FROM t')");
  }
  // As a subquery, it can be nothing but a SELECT. The line break ends a trailing comment.
  auto query = std::make_unique<FromClause>(FromClause{concat('(', sql, "\n)")});
  for (sqlite3_value* const value : arguments.subspan(1)) {
    query->parameters.push_back(read_value(value));
  }
  sqlite3_result_pointer(call, query.release(), kQueryPointerType,
                         [](void* owned) { delete static_cast<FromClause*>(owned); });
}

// crowd_stale(model): 1 if what the model was fitted on has changed since, else 0.
void report_staleness(Connection& connection, sqlite3_context* call, sqlite3_value* argument) {
  // SQLite keeps this for a constant name until the statement ends, which spares a scan per row.
  if (const void* const known = sqlite3_get_auxdata(call, 0)) {
    set_result(call, *static_cast<const bool*>(known));
    return;
  }
  const Source name = Source::from_argument(argument);
  const bool stale = is_stale(require_model(connection, name, "the argument"));
  set_result(call, stale);
  sqlite3_set_auxdata(call, 0, new bool(stale),
                      [](void* kept) { delete static_cast<bool*>(kept); });
}

}  // namespace

void register_scalars(const SharedConnection& connection) {
  register_scalar(connection->db, {"crowd_sql", -1, SQLITE_DIRECTONLY}, wrap_query);
  // It reads only tables that are given by name, as the relations do.
  register_scalar(connection->db, {"crowd_stale", 1, SQLITE_INNOCUOUS},
                  [connection](sqlite3_context* call, Arguments arguments) {
                    report_staleness(*connection, call, arguments[0]);
                  });
  register_scalar(
      connection->db, {"crowd_version", 0, kPure},
      [](sqlite3_context* call, Arguments /*none*/) { set_result(call, CROWD_VERSION); });
}

}  // namespace crowd
