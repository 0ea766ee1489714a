#include "extension/sqlite/row_scanner.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/sqlite/barrier.h"

namespace crowd {
namespace {

constexpr const char* kSink = "crowd_internal_scan";
using Owner = std::shared_ptr<RowScanner>;

}  // namespace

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
                      const VisitRow& visit) {
  // Qualified, so that a missing column is an error and not a string.
  std::vector<std::string> results;
  for (const std::string& column : columns) results.push_back("s." + quote_name(column));

  if (!has_sink_ ||
      std::cmp_greater(columns.size(), sqlite3_limit(db, SQLITE_LIMIT_FUNCTION_ARG, -1))) {
    Statement rows = from.select(db, join(results));
    std::vector<Value> values(columns.size());
    while (rows.step()) {
      for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = rows.column(static_cast<int>(at));
      }
      visit(values);
    }
    return;
  }

  Statement all = from.select(db, concat(kSink, '(', join(results), ')'));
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
