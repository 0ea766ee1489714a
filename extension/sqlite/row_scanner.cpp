#include "extension/sqlite/row_scanner.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/sqlite/barrier.h"

namespace crowd {
namespace {

constexpr const char* kSink = "crowd_internal_scan";
using Owner = std::shared_ptr<RowScanner>;

// With full_column_names on and short_column_names off, * puts the table's name before a column's.
bool star_gives_long_names(sqlite3* db) {
  return Statement(db, "SELECT * FROM (SELECT 1 AS a) AS s").column_names().front() != "a";
}

}  // namespace

std::vector<std::string> FromClause::column_names(sqlite3* db) const {
  std::vector<std::string> names = select(db, "*").column_names();
  const auto is_long = [](const std::string& name) { return name.starts_with("s."); };
  if (std::ranges::all_of(names, is_long) && star_gives_long_names(db)) {
    for (std::string& name : names) name.erase(0, 2);
  }
  return names;
}

FromClause FromClause::with_short_names(sqlite3* db) const {
  if (!star_gives_long_names(db)) return *this;
  std::vector<std::string> results;
  for (const std::string& name : column_names(db)) {
    // A name that the query spells out did not come from a *.
    const std::size_t start = sql.find(name) == std::string::npos ? name.find('.') + 1 : 0;
    results.push_back(concat("s.", quote_name(name), " AS ", quote_name(name.substr(start))));
  }
  return {concat("(SELECT ", join(results), " FROM ", sql, " AS s)"), parameters};
}

Statement FromClause::select(sqlite3* db, std::string_view results, std::string_view tail) const {
  Statement statement(db, concat("SELECT ", results, " FROM ", sql, " AS s ", tail));
  if (sqlite3_stmt_readonly(statement.get()) == 0) throw Error("the SQL must be a SELECT");
  const std::size_t wanted = sqlite3_bind_parameter_count(statement.get());
  if (wanted != parameters.size()) {
    throw Error(concat("the SQL has ", counted(wanted, "parameter"), " but is given ",
                       counted(parameters.size(), "value"), "; pass one value for each ?, as in ",
                       "crowd_sql('SELECT ... WHERE project = ?', 7)"));
  }
  for (std::size_t at = 0; at < wanted; ++at)
    statement.bind(static_cast<int>(at + 1), parameters[at]);
  return statement;
}

void RowScanner::sink(sqlite3_context* call, int count, sqlite3_value** values) {
  Scan* const scan = (*static_cast<Owner*>(sqlite3_user_data(call)))->innermost_;
  if (scan == nullptr || std::cmp_not_equal(count, scan->row.size())) {
    sqlite3_result_error(call, "crowd_internal_scan is for the extension's own use", -1);
    return;
  }
  try {
    for (int at = 0; at < count; ++at) scan->row[at] = read_value(values[at]);
    scan->visit(scan->row);
  } catch (...) {
    scan->failure = std::current_exception();
    sqlite3_result_error(call, "the scan was stopped", -1);
  }
}

void RowScanner::register_sink(sqlite3* db, Owner scanner) {
  const auto release = [](void* data) {
    const std::unique_ptr<Owner> owner(static_cast<Owner*>(data));
    (*owner)->has_sink_ = false;
  };
  check(db, sqlite3_create_function_v2(
                db, kSink, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, new Owner(std::move(scanner)),
                nullptr, sink, [](sqlite3_context* /*call*/) {}, release));
}

void RowScanner::scan(sqlite3* db, const FromClause& from, std::span<const std::string> columns,
                      const VisitRow& visit, std::string_view tail) {
  // Qualified, so that a missing column is an error and not a string.
  std::vector<std::string> results;
  for (const std::string& column : columns) results.push_back("s." + quote_name(column));

  if (!has_sink_ ||
      std::cmp_greater(columns.size(), sqlite3_limit(db, SQLITE_LIMIT_FUNCTION_ARG, -1))) {
    Statement rows = from.select(db, join(results), tail);
    std::vector<Value> values(columns.size());
    while (rows.step()) {
      for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = rows.column(static_cast<int>(at));
      }
      visit(values);
    }
    return;
  }

  Statement all = from.select(db, concat(kSink, '(', join(results), ')'), tail);
  Scan scan{visit, std::vector<Value>(columns.size()), nullptr};
  Scan* const outer = std::exchange(innermost_, &scan);
  try {
    all.step();
  } catch (...) {
    if (!scan.failure) scan.failure = std::current_exception();
  }
  innermost_ = outer;
  if (scan.failure) std::rethrow_exception(scan.failure);
}

}  // namespace crowd
