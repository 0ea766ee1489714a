#pragma once

#include <new>
#include <span>
#include <string_view>

#include "core/base/value.h"
#include "extension/sqlite/api.h"

namespace crowd {

using Arguments = std::span<sqlite3_value* const>;

// A view that lasts as long as `value` is left alone.
[[gnu::always_inline]] inline Value read_value(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return sqlite3_value_int64(value);
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    case SQLITE_TEXT: {
      const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      if (text == nullptr) throw std::bad_alloc();
      return std::string_view(text, sqlite3_value_bytes(value));
    }
    case SQLITE_BLOB: {
      const bool empty = sqlite3_value_bytes(value) == 0;
      const auto* const bytes = empty ? "" : static_cast<const char*>(sqlite3_value_blob(value));
      if (bytes == nullptr) throw std::bad_alloc();
      return Value::blob(std::string_view(bytes, sqlite3_value_bytes(value)));
    }
    default:
      return {};
  }
}

// A null pointer would mean NULL to SQLite, even with no bytes to read.
inline const char* data_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

inline void set_result(sqlite3_context* call, const Value& value) {
  switch (value.type()) {
    case ValueType::null:
      sqlite3_result_null(call);
      break;
    case ValueType::integer:
      sqlite3_result_int64(call, value.integer());
      break;
    case ValueType::real:
      sqlite3_result_double(call, value.real());
      break;
    case ValueType::text:
      sqlite3_result_text64(call, data_of(value.bytes()), value.bytes().size(), SQLITE_TRANSIENT,
                            SQLITE_UTF8);
      break;
    case ValueType::blob:
      sqlite3_result_blob64(call, data_of(value.bytes()), value.bytes().size(), SQLITE_TRANSIENT);
      break;
  }
}

}  // namespace crowd
