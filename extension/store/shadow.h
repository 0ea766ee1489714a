#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/source/connection.h"
#include "extension/source/source.h"
#include "extension/store/layout.h"

namespace crowd {

// The shadow tables of one model.
struct Shadow {
  Shadow(Connection* owner, const Table& model)
      : connection(owner), schema(model.schema), name(model.name) {}

  Connection* connection;
  std::string schema;
  std::string name;

  sqlite3* db() const { return connection->db; }
  // For messages.
  std::string title() const { return "the model " + quote(name); }
  // The name of that shadow table, quoted and with its schema.
  std::string table(const Layout& layout) const;
  // Where the model looks for the tables that it names: in its own file, unless it is temporary.
  std::string home_schema() const;

  using Tables = std::span<const Layout* const>;
  void create_tables(Tables tables) const;
  void drop_tables(Tables tables) const;
  void rename_tables(Tables tables, const std::string& new_name);

  // The error for a damaged table. `what` is the predicate of its sentence, such as "is empty".
  Error damage(const Layout& layout, std::string_view what) const;
  // Throws unless that table has as many rows as were written.
  void expect_rows(const Layout& layout, std::size_t found, std::int64_t written) const;
  // A statement on that table. If the table or a column is missing, that is damage.
  Statement prepare(const Layout& layout, std::string_view sql) const;
  // Visits these columns of every row, checked. It is faster than ShadowRows.
  void scan(const Layout& layout, const std::vector<std::string_view>& columns,
            const VisitRow& visit) const;
  // Prepares a statement and runs it to its end.
  void run(const Layout& layout, std::string_view sql,
           std::initializer_list<Value> values = {}) const;
};

// A query of a shadow table whose values are checked as they are read.
class ShadowRows {
 public:
  // Selects `columns`, or all if that is empty. `tail` follows FROM, and calls the table s.
  ShadowRows(const Shadow& shadow, const Layout& layout,
             const std::vector<std::string_view>& columns, std::string_view tail = "");

  // Starts again, with this value for ?1.
  ShadowRows& seek(const Value& value);
  bool step();
  void reset() { statement_.reset(); }

  // Both last until the next step.
  Value operator[](std::size_t column) const;
  Value get(std::string_view column) const;

 private:
  const Shadow& shadow_;
  const Layout& layout_;
  std::vector<Field> fields_;
  Statement statement_;
};

// Writes whole rows.
class ShadowWriter {
 public:
  ShadowWriter(const Shadow& shadow, const Layout& layout);
  // A writer that updates the row whose column `key` matches. It does not set the column `indexed`,
  // which spares SQLite the work on its index.
  ShadowWriter(const Shadow& shadow, const Layout& layout, std::string_view key,
               std::string_view indexed);

  // The values of a row, in the order of the layout. The last one writes it.
  ShadowWriter& operator<<(const Value& value);

 private:
  Statement statement_;
  int columns_;
  int given_ = 0;
};

}  // namespace crowd
