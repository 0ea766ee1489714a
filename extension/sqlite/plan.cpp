#include "extension/sqlite/plan.h"

#include <algorithm>
#include <cmath>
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

std::optional<Match> test_for(sqlite3_index_info& info, int index) {
  const int op = info.aConstraint[index].op;
  const bool equal = op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
  if (!equal && op != SQLITE_INDEX_CONSTRAINT_NE) return std::nullopt;
  // SQLite would run IN as one lookup per value, and values that share rows would repeat them.
  if (sqlite3_vtab_in(&info, index, -1) != 0) return std::nullopt;
  if (sqlite3_stricmp(sqlite3_vtab_collation(&info, index), "BINARY") != 0) return std::nullopt;

  const Value key = key_of(literal_of(info, index));
  if (equal) return key.is_null() ? Match::lookup : Match::equals;
  // The collation of <> is not reported, so only numbers are safe.
  return key.is_number() ? std::optional(Match::differs) : std::nullopt;
}

double rows_per_key(ColumnKind kind) {
  if (kind == ColumnKind::item) return 1;
  return kind == ColumnKind::worker ? 10 : kScanRows / 100;
}

// After a lookup for each term of an OR, SQLite compares the arguments again in spite of `omit`,
// and NULL, which is what crowd_sql's pointer looks like, equals nothing. So if an argument may be
// NULL, two lookups must seem to cost more than one scan.
double cost_of(double rows, bool argument_may_be_null) {
  if (!argument_may_be_null) return 10 + rows;
  return kScanRows * (0.6 + (0.4 * std::log1p(rows) / std::log1p(kScanRows)));
}

}  // namespace

bool Plan::choose(sqlite3_index_info& info, std::span<const ColumnSpec> columns,
                  std::size_t arguments) {
  const std::span constraints(info.aConstraint, info.nConstraint);
  int values = 0;
  const auto use = [&](std::size_t index, bool omit) {
    info.aConstraintUsage[index] = {++values, static_cast<unsigned char>(omit)};
  };

  bool argument_may_be_null = false;
  for (std::size_t argument = 0; argument < arguments; ++argument) {
    const auto gives_it = [&](const auto& constraint) {
      return std::cmp_equal(constraint.iColumn, columns.size() + argument) &&
             constraint.op == SQLITE_INDEX_CONSTRAINT_EQ;
    };
    const auto usable = std::ranges::find_if(constraints, [&](const auto& constraint) {
      return gives_it(constraint) && constraint.usable;
    });
    if (usable != constraints.end()) {
      const auto index = static_cast<int>(usable - constraints.begin());
      use(index, true);
      argument_may_be_null |= literal_of(info, index).is_null();
      info.idxNum |= 1 << argument;
    } else if (std::ranges::any_of(constraints, gives_it)) {
      return false;
    }
  }

  std::string text;
  double rows = kScanRows;
  for (int index = 0; index < info.nConstraint && values < kMostValues; ++index) {
    const auto column = static_cast<std::size_t>(constraints[index].iColumn);
    if (constraints[index].usable == 0 || column >= columns.size()) continue;
    if (columns[column].kind == ColumnKind::plain) continue;
    const auto test = test_for(info, index);
    if (!test) continue;
    use(index, *test != Match::lookup);
    text.append({static_cast<char>(*test), static_cast<char>('A' + column)});
    // Every condition must lower the cost: a literal that is left to SQLite compares differently.
    rows =
        0.5 * (*test == Match::differs ? rows : std::min(rows, rows_per_key(columns[column].kind)));
  }
  info.idxStr = sqlite3_mprintf("%s", text.c_str());
  if (info.idxStr == nullptr) throw std::bad_alloc();
  info.needToFreeIdxStr = 1;
  info.estimatedRows = static_cast<sqlite3_int64>(std::max(1.0, rows));
  // SQLite 3.40 also tries plans without the arguments, for the terms of an OR.
  const bool lacks_arguments = arguments > 0 && (info.idxNum & 1) == 0;
  info.estimatedCost = cost_of(rows, argument_may_be_null) * (lacks_arguments ? 1e12 : 1);
  return true;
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
