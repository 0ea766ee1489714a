#include "extension/sqlite/key_filter.h"

#include <algorithm>

#include "core/base/text.h"
#include "extension/sqlite/barrier.h"

namespace crowd {
namespace {

// SQLite's order, except that text which reads as a number is one when it meets one.
std::weak_ordering compare_to_bound(const Value& cell, const Value& bound, Affinity affinity) {
  const bool by_number = cell.is_number() || bound.is_number() || affinity == Affinity::numeric;
  if (!by_number) return compare_keys(cell, bound);
  const auto read = [](const Value& value) {
    const Value number = number_of(value);
    return number.is_null() ? value : key_of(number);
  };
  const Value left = read(cell);
  if (affinity == Affinity::text && left.is_text() && bound.is_number()) {
    return left.bytes() <=> std::string_view(describe(bound));
  }
  return compare_keys(left, read(bound));
}

bool is_within(const KeyFilter::Test& test, const Value& cell) {
  if (test.value.view().is_null()) return false;
  const auto order = compare_to_bound(cell, test.value.view(), test.affinity);
  const Match match = test.condition.test;
  if (order == 0) return match == Match::at_most || match == Match::at_least;
  return (order < 0) == (match == Match::below || match == Match::at_most);
}

}  // namespace

Value KeyFilter::key_in(const Test& test, const Value& value) {
  if (!value.is_text()) return key_of(value);
  if (test.affinity == Affinity::numeric) {
    if (const Value number = number_of(value); !number.is_null()) return number;
  }
  return test.rule ? name_key_of(value, *test.rule, scratch_) : key_of(value);
}

void KeyFilter::read_list(Test& test, sqlite3_value* list) {
  sqlite3_value* entry = nullptr;
  int code = sqlite3_vtab_in_first(list, &entry);
  for (; code == SQLITE_OK && entry != nullptr; code = sqlite3_vtab_in_next(list, &entry)) {
    const Value value = read_value(entry);
    const Value key = key_in(test, value);
    if (!key.is_null()) test.keys.intern(key);
    if (value.is_number()) test.numbers.intern(key);
  }
  if (code != SQLITE_DONE && code != SQLITE_OK) throw SqliteError(code, sqlite3_errstr(code));
  test.finds_padded = test.numbers.size() > 0;
}

void KeyFilter::start(KeyColumns& table, std::span<const Plan::Condition> conditions,
                      Arguments values) {
  tests_.clear();
  for (std::size_t at = 0; at < conditions.size(); ++at) {
    const auto [match, column] = conditions[at];
    tests_.push_back({conditions[at], table.case_rule(column), table.affinity(column)});
    Test& test = tests_.back();
    if (match == Match::in_list) {
      read_list(test, values[at]);
      continue;
    }
    const Value value = read_value(values[at]);
    test.value = OwnedValue(is_range(match) ? value : key_in(test, value));
    test.finds_null =
        match == Match::differs || (match == Match::lookup_or_null && value.is_null());
    test.finds_padded =
        match != Match::equals && value.is_number() && sqlite3_value_frombind(values[at]) == 0;
  }
  std::ranges::sort(tests_, {}, [](const Test& test) { return test.condition.column; });
}

const std::vector<double>& KeyFilter::plain_numbers(KeyColumns& table, std::size_t column) {
  if (const auto found = plain_numbers_.find(column); found != plain_numbers_.end()) {
    return found->second;
  }
  std::vector<double> numbers;
  Interner seen;
  table.scan(column, [&](const Value& value) {
    const Value key = key_of(value);
    if (key.is_number() && seen.intern(key) == numbers.size()) numbers.push_back(key.real());
  });
  std::ranges::sort(numbers);
  return plain_numbers_.emplace(column, std::move(numbers)).first->second;
}

bool KeyFilter::is_padded_match(KeyColumns& table, const Test& test, const Value& key) {
  const Value number = number_of(key);
  const bool in_list = test.condition.test == Match::in_list;
  if (number.is_null()) return false;
  if (in_list ? test.numbers.find(number) == Interner::kAbsent : number != test.value.view()) {
    return false;
  }
  // The scan may end the life of `key`.
  const bool leading_zero = number.type() == ValueType::integer && key.bytes().starts_with('0');
  const std::size_t width = key.bytes().size();
  const std::vector<double>& plain = plain_numbers(table, test.condition.column);
  if (std::ranges::binary_search(plain, number.real())) return false;
  // A list is often one of literals. So it needs a column that is padded throughout.
  const auto least = std::ranges::lower_bound(plain, 0.0);
  return !in_list || !leading_zero || least == plain.end() || format_number(*least).size() >= width;
}

bool KeyFilter::passes(KeyColumns& table, const Test& test, const Value& cell) {
  const Match match = test.condition.test;
  if (cell.is_null()) return test.finds_null;
  if (is_range(match)) return is_within(test, cell);
  const Value key = key_in(test, cell);
  if (match == Match::differs) return key != test.value.view();
  if (match == Match::in_list ? test.keys.find(key) != Interner::kAbsent
                              : key == test.value.view()) {
    return true;
  }
  return test.finds_padded && key.is_text() && is_padded_match(table, test, key);
}

}  // namespace crowd
