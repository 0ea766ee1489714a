#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/relation.h"
#include "extension/sqlite/api.h"

namespace crowd {

// How a condition on a key column is applied. KeyFilter has the rules.
enum class Match : char {
  equals = 'e',          // = or IS, with a literal.
  lookup = 'j',          // =, with a parameter or a value from another table.
  lookup_or_null = 'i',  // IS, with the same.
  in_list = 'l',
  differs = 'n',  // <> or IS NOT. SQLite checks this one again, under its own collation.
  below = '<',
  at_most = '[',
  above = '>',
  at_least = ']',
};

constexpr bool finds_one_key(Match test) {
  return test == Match::equals || test == Match::lookup || test == Match::lookup_or_null;
}
constexpr bool is_range(Match test) {
  return !finds_one_key(test) && test != Match::in_list && test != Match::differs;
}

// What a key column's declared type makes SQLite do in a comparison.
enum class Affinity : std::uint8_t { none, text, numeric };

// What a key column without a type is declared with. Under BINARY, SQLite before 3.55 rewrites
// `t.item = 3 AND t.item = u.item` to `3 = u.item`, which loses the rows whose item is '3'.
// RTRIM prevents that, but keeps a join from using the other table's text index. From 3.47 on
// SQLite builds no other in its place, and an ordinary LEFT JOIN would be quadratic.
inline std::string_view key_collation() {
  return sqlite3_libversion_number() < 3047000 ? " COLLATE RTRIM" : "";
}

// What xBestIndex hands to xFilter. The values come in this order: arguments, then conditions.
struct Plan {
  struct Condition {
    Match test;
    std::size_t column;
  };

  static constexpr double kScanCost = 1e6;

  unsigned given_arguments = 0;  // One bit each.
  std::vector<Condition> conditions;
  bool argument_may_be_null = false;  // Not kept by decode.

  // Claims the arguments, which are `count` hidden columns from `first` on. Returns false if one is
  // not available at this place of the join.
  bool take_arguments(sqlite3_index_info& info, std::size_t first, std::size_t count);
  // Claims the conditions on key columns, and fills in `info` but for the cost.
  void take_conditions(sqlite3_index_info& info, std::span<const ColumnSpec> columns,
                       bool takes_item_lists = true);
  // Whether it has a condition that SQLite would not check again.
  bool filters() const;
  // From 1 to under 2, and less for each condition, since one that is left to SQLite compares
  // differently. After a lookup for each term of an OR, SQLite checks all other conditions itself,
  // so two plans that filter must cost more than any one.
  double cost_factor(std::span<const ColumnSpec> columns) const;
  // If the plan leaves every join on a key to SQLite, for which 3 is not '3', makes it seem far
  // worse than one that has the other table as the outer loop.
  void prefer_inner_loop(sqlite3_index_info& info, std::span<const ColumnSpec> columns) const;

  static Plan decode(int number, const char* text);
};

}  // namespace crowd
