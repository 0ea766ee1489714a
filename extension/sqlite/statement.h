#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/value.h"
#include "core/ingest/column_names.h"
#include "extension/sqlite/api.h"

namespace crowd {

// A prepared statement. Failures are thrown as SqliteError.
class Statement {
 public:
  // `sql` must be exactly one statement.
  Statement(sqlite3* db, std::string_view sql);

  // Copies the value. Parameters count from 1.
  Statement& bind(int parameter, const Value& value);
  // Whether there is a row. The statement is reset once there is none.
  bool step();
  // Steps to the end: under PRAGMA count_changes, a write too gives a row.
  void run() {
    while (step()) {
    }
  }
  void reset() { sqlite3_reset(get()); }

  // Lasts until the next step.
  Value column(int index) const;
  std::vector<std::string> column_names() const;
  sqlite3_stmt* get() const { return statement_.get(); }

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  sqlite3* db_;
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

}  // namespace crowd
