#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/relation.h"
#include "extension/sqlite/api.h"

namespace crowd {

// How a condition on a key column is applied.
enum class Match : char {
  // A value from another table. The rows that may equal it are found, and SQLite checks them.
  lookup = 'j',
  // A literal, compared by the rules of key_of. SQLite does not check again.
  equals = 'e',
  differs = 'n',
};

// What xBestIndex hands to xFilter. The values come in this order: arguments, then conditions.
struct Plan {
  struct Condition {
    Match test;
    std::size_t column;
  };

  unsigned given_arguments = 0;  // One bit each.
  std::vector<Condition> conditions;

  // `columns` are the visible ones, and `arguments` hidden columns follow. Returns false if an
  // argument is not available at this place of the join.
  static bool choose(sqlite3_index_info& info, std::span<const ColumnSpec> columns,
                     std::size_t arguments);
  static Plan decode(int number, const char* text);
};

}  // namespace crowd
