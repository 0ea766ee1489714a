#include "extension/sqlite/plan.h"

#include <algorithm>
#include <bit>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include "core/ingest/key.h"
#include "extension/sqlite/values.h"

namespace crowd {
namespace {

// Older hosts honour `omit` only for the first 16 values.
constexpr int kMostValues = 16;
constexpr double kScanRows = 1e6;

// NULL unless the constraint's other side is a literal.
Value literal_of(sqlite3_index_info& info, int index) {
  sqlite3_value* literal = nullptr;
  if (sqlite3_vtab_rhs_value(&info, index, &literal) == SQLITE_NOMEM) throw std::bad_alloc();
  return literal != nullptr ? read_value(literal) : Value();
}

bool is_equality(int op) {
  return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

std::optional<Match> test_for(sqlite3_index_info& info, int index,
                              std::span<const ColumnSpec> columns) {
  const auto column = static_cast<std::size_t>(info.aConstraint[index].iColumn);
  if (column >= columns.size() || columns[column].kind == ColumnKind::plain) return std::nullopt;
  const char* const collation = sqlite3_vtab_collation(&info, index);
  if (sqlite3_stricmp(collation, "BINARY") != 0 && sqlite3_stricmp(collation, "RTRIM") != 0) {
    return std::nullopt;
  }
  if (sqlite3_vtab_in(&info, index, -1) != 0) return Match::in_list;

  const int op = info.aConstraint[index].op;
  const Value literal = literal_of(info, index);
  if (is_equality(op)) {
    if (!literal.is_null()) return Match::equals;
    return op == SQLITE_INDEX_CONSTRAINT_EQ ? Match::lookup : Match::lookup_or_null;
  }
  if (op == SQLITE_INDEX_CONSTRAINT_NE || op == SQLITE_INDEX_CONSTRAINT_ISNOT) {
    return Match::differs;
  }
  // SQLite is right about a bound that is no number, and derives such bounds from GLOB.
  if (!literal.is_null() && number_of(literal).is_null()) return std::nullopt;
  if (op == SQLITE_INDEX_CONSTRAINT_LT) return Match::below;
  if (op == SQLITE_INDEX_CONSTRAINT_LE) return Match::at_most;
  if (op == SQLITE_INDEX_CONSTRAINT_GT) return Match::above;
  if (op == SQLITE_INDEX_CONSTRAINT_GE) return Match::at_least;
  return std::nullopt;
}

double rows_after(double rows, Match test, ColumnKind kind) {
  if (test == Match::in_list) return 0.5 * std::min(rows, kScanRows / 100);
  if (!finds_one_key(test)) return 0.5 * rows;
  if (kind == ColumnKind::item) return 0.5 * std::min(rows, 1.0);
  return 0.5 * std::min(rows, kind == ColumnKind::worker ? 10 : kScanRows / 100);
}

}  // namespace

bool Plan::take_arguments(sqlite3_index_info& info, std::size_t first, std::size_t count) {
  const std::span constraints(info.aConstraint, info.nConstraint);
  for (std::size_t argument = 0; argument < count; ++argument) {
    const auto gives_it = [&](const auto& constraint) {
      return std::cmp_equal(constraint.iColumn, first + argument) && is_equality(constraint.op);
    };
    const auto usable = std::ranges::find_if(constraints, [&](const auto& constraint) {
      return gives_it(constraint) && constraint.usable;
    });
    if (usable != constraints.end()) {
      const auto index = static_cast<int>(usable - constraints.begin());
      given_arguments |= 1U << argument;
      info.aConstraintUsage[index] = {std::popcount(given_arguments), 1};
      argument_may_be_null |= literal_of(info, index).is_null();
    } else if (std::ranges::any_of(constraints, gives_it)) {
      return false;
    }
  }
  return true;
}

void Plan::take_conditions(sqlite3_index_info& info, std::span<const ColumnSpec> columns,
                           bool takes_item_lists) {
  int values = std::popcount(given_arguments);
  std::string text;
  double rows = kScanRows;
  for (int index = 0; index < info.nConstraint && values < kMostValues; ++index) {
    if (info.aConstraint[index].usable == 0) continue;
    const auto test = test_for(info, index, columns);
    if (!test) continue;
    const auto column = static_cast<std::size_t>(info.aConstraint[index].iColumn);
    if (*test == Match::in_list && columns[column].kind == ColumnKind::item && !takes_item_lists)
      continue;
    // All at once: with one lookup for each, values that are one key would repeat its rows.
    if (*test == Match::in_list) sqlite3_vtab_in(&info, index, 1);
    info.aConstraintUsage[index] = {++values, static_cast<unsigned char>(*test != Match::differs)};
    conditions.push_back({*test, column});
    text.append({static_cast<char>(*test), static_cast<char>('A' + column)});
    rows = rows_after(rows, *test, columns[column].kind);
  }
  info.idxNum = static_cast<int>(given_arguments);
  info.idxStr = sqlite3_mprintf("%s", text.c_str());
  if (info.idxStr == nullptr) throw std::bad_alloc();
  info.needToFreeIdxStr = 1;
  info.estimatedRows = static_cast<sqlite3_int64>(std::max(1.0, rows));
}

bool Plan::filters() const {
  return std::ranges::any_of(conditions,
                             [](const Condition& c) { return c.test != Match::differs; });
}

double Plan::cost_factor(std::span<const ColumnSpec> columns) const {
  double excess = 0.9;
  for (const auto [test, column] : conditions) {
    excess *= finds_one_key(test) && columns[column].kind == ColumnKind::item ? 0.5 : 0.75;
  }
  return 1 + excess;
}

void Plan::prefer_inner_loop(sqlite3_index_info& info, std::span<const ColumnSpec> columns) const {
  // One lookup must do: to reach a second, SQLite would form the product of two other tables. And
  // an inner loop reads its lists again for each outer row, while items and workers may be many.
  const auto settles_it = [&](const Condition& condition) {
    const ColumnKind kind = columns[condition.column].kind;
    if (condition.test != Match::in_list) {
      return finds_one_key(condition.test) && condition.test != Match::equals;
    }
    return kind == ColumnKind::item || kind == ColumnKind::worker;
  };
  if (std::ranges::any_of(conditions, settles_it)) return;
  for (int index = 0; index < info.nConstraint; ++index) {
    if (info.aConstraint[index].usable != 0) continue;
    const auto test = test_for(info, index, columns);
    if (!test || !finds_one_key(*test)) continue;
    // The rows too, or this cost would hide those of the tables that follow.
    constexpr sqlite3_int64 kPenalty = 1'000'000'000;
    info.estimatedCost *= static_cast<double>(kPenalty);
    info.estimatedRows *= kPenalty;
    return;
  }
}

Plan Plan::decode(int number, const char* text) {
  Plan plan{static_cast<unsigned>(number), {}};
  for (; text != nullptr && text[0] != '\0'; text += 2) {
    plan.conditions.push_back(
        {static_cast<Match>(text[0]), static_cast<std::size_t>(text[1] - 'A')});
  }
  return plan;
}

}  // namespace crowd
