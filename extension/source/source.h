#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "extension/source/connection.h"

namespace crowd {

// The type of the pointer that crowd_sql returns, which points to a FromClause.
constexpr const char* kQueryPointerType = "crowd_sql";

// A relation's first argument: a name, or a query from crowd_sql.
struct Source {
  std::string name;
  std::optional<FromClause> query = std::nullopt;
  // The only schema in which bare names are looked up; empty for SQLite's usual order.
  std::string home_schema = {};

  static Source from_argument(sqlite3_value* argument);
  // For messages.
  std::string title() const;
  bool operator==(const Source&) const = default;
};

enum class TableKind : std::uint8_t { table, view, virtual_table };

struct Table {
  std::string schema;
  std::string name;
  TableKind kind;

  FromClause from_clause() const;
};

// Finds `name` or `schema.name`, each quoted or not. Throws if there is no such table or view.
Table locate_table(sqlite3* db, std::string_view name, std::string_view home_schema);

// The crowd_model table that the source names, if it names one.
std::optional<Table> find_model(sqlite3* db, const Source& source);

// A source as the core reads it.
class SqlTable final : public SourceTable {
 public:
  SqlTable(Connection& connection, Source source)
      : connection_(connection), source_(std::move(source)) {}

  std::string title() const override { return source_.title(); }
  bool is_query() const override { return source_.query.has_value(); }
  std::string sql_name() override;
  bool has_rowid() override;
  std::vector<std::string> column_names() override { return from().column_names(connection_.db); }
  void scan(std::span<const std::string> columns, const VisitRow& visit) override;
  std::vector<ValueList> first_rows(int count) override;
  std::unique_ptr<SourceTable> other_table(std::string_view name) const override;

  // What to select from. Throws if there is no such table or view.
  const FromClause& from();

 private:
  Connection& connection_;
  Source source_;
  std::optional<FromClause> from_;
};

}  // namespace crowd
