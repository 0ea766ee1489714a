#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/engine/source_table.h"
#include "extension/sqlite/statement.h"
#include "extension/sqlite/values.h"

namespace crowd {

// Something to select from: a quoted table name or a parenthesised query, with its parameters.
struct FromClause {
  std::string sql;
  ValueList parameters = {};

  // SELECT `results` FROM this AS s `tail`, checked to be read-only, with the parameters bound.
  Statement select(sqlite3* db, std::string_view results, std::string_view tail = "") const;
  std::vector<std::string> column_names(sqlite3* db) const;
  // The same query, with the names that its columns have unless PRAGMA full_column_names is on.
  FromClause with_short_names(sqlite3* db) const;
  bool operator==(const FromClause&) const = default;
};

// Hands every row of a table to a callback. The rows are pushed through an aggregate function,
// which spares the locking that stepping pays for each value.
class RowScanner {
 public:
  static void register_sink(sqlite3* db, std::shared_ptr<RowScanner> scanner);

  // `tail` is as for FromClause::select.
  void scan(sqlite3* db, const FromClause& from, std::span<const std::string> columns,
            const VisitRow& visit, std::string_view tail = "");

 private:
  struct Scan {
    const VisitRow& visit;
    std::vector<Value> row;
    std::exception_ptr failure;
  };

  static void sink(sqlite3_context* call, int count, sqlite3_value** values);

  Scan* innermost_ = nullptr;  // A source can be a view that scans another.
  // A second load replaces the function, and models that are already open keep this scanner.
  bool has_sink_ = true;
};

}  // namespace crowd
