#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/runtime.h"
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

  // Starts again, with these values for ?1, ?2 and so on.
  template <class... Values>
  ShadowRows& seek(const Values&... values) {
    statement_.reset();
    int parameter = 0;
    (statement_.bind(++parameter, values), ...);
    return *this;
  }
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

// Writes all of a fit's rows in a table whose key is fit and position, and leaves alone those that
// are already stored as given.
class FitRowWriter {
 public:
  FitRowWriter(const Shadow& shadow, const Layout& layout);

  // `has_rows` is false if the table is known to hold none for this fit.
  void start(std::int64_t fit, bool has_rows);
  // Begins a row. Its other values follow, and the last one writes it.
  FitRowWriter& at(std::int64_t position);
  FitRowWriter& operator<<(const Value& value);
  // Deletes the fit's rows that were not given.
  void finish(Runtime& runtime);

 private:
  bool is_stored();

  const Shadow& shadow_;
  const Layout& layout_;
  Statement replace_, select_, delete_;
  ShadowRows positions_;
  std::int64_t fit_ = 0;
  bool has_rows_ = false;
  std::vector<OwnedValue> row_;
  std::vector<std::int64_t> given_;
};

}  // namespace crowd
