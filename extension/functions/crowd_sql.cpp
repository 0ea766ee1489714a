// crowd_sql(select [, values]): a query as a source. It is direct-only and returns a pointer, which
// no table can hold, so a database file can never make the extension run SQL text.

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/source/connection.h"
#include "extension/source/source.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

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

}  // namespace

void register_crowd_sql(const SharedConnection& connection) {
  register_scalar(connection->db, {"crowd_sql", -1, SQLITE_DIRECTONLY}, wrap_query);
}

}  // namespace crowd
