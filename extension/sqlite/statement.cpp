#include "extension/sqlite/statement.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "extension/sqlite/barrier.h"
#include "extension/sqlite/values.h"

namespace crowd {

Statement::Statement(sqlite3* db, std::string_view sql) : db_(db) {
  sqlite3_stmt* prepared = nullptr;
  const char* tail = nullptr;
  check(db, sqlite3_prepare_v2(db, sql.data(), static_cast<int>(sql.size()), &prepared, &tail));
  statement_.reset(prepared);
  if (prepared == nullptr || !trim(sql.substr(tail - sql.data())).empty()) {
    throw Error("the SQL must be a single statement");
  }
}

Statement& Statement::bind(int parameter, const Value& value) {
  const auto bind_by_type = [&] {
    switch (value.type()) {
      case ValueType::integer:
        return sqlite3_bind_int64(get(), parameter, value.integer());
      case ValueType::real:
        return sqlite3_bind_double(get(), parameter, value.real());
      case ValueType::text:
        return sqlite3_bind_text64(get(), parameter, data_of(value.bytes()), value.bytes().size(),
                                   SQLITE_TRANSIENT, SQLITE_UTF8);
      case ValueType::blob:
        return sqlite3_bind_blob64(get(), parameter, data_of(value.bytes()), value.bytes().size(),
                                   SQLITE_TRANSIENT);
      default:
        return sqlite3_bind_null(get(), parameter);
    }
  };
  check(db_, bind_by_type());
  return *this;
}

bool Statement::step() {
  const int code = sqlite3_step(get());
  if (code == SQLITE_ROW) return true;
  const int after_reset = sqlite3_reset(get());
  check(db_, code == SQLITE_DONE ? after_reset : code);
  return false;
}

// The value counts as protected, since a callback runs with the connection's mutex held.
Value Statement::column(int index) const { return read_value(sqlite3_column_value(get(), index)); }

std::vector<std::string> Statement::column_names() const {
  std::vector<std::string> names;
  for (int index = 0; index < sqlite3_column_count(get()); ++index) {
    const char* const name = sqlite3_column_name(get(), index);
    if (name == nullptr) throw std::bad_alloc();
    names.emplace_back(name);
  }
  return names;
}

}  // namespace crowd
