#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ingest/interner.h"
#include "core/ingest/key.h"
#include "extension/sqlite/plan.h"
#include "extension/sqlite/values.h"

namespace crowd {

// What a KeyFilter asks of the table whose rows it tests.
class KeyColumns {
 public:
  virtual ~KeyColumns() = default;

  // How the column's names compare; nothing for items and groups.
  virtual std::optional<CaseRule> case_rule(std::size_t column) = 0;
  virtual Affinity affinity(std::size_t /*column*/) const { return Affinity::none; }
  // Visits each of the column's values at least once.
  virtual void scan(std::size_t column, const std::function<void(const Value&)>& visit) = 0;
};

// A plan's conditions with their values. They compare keys as the source was read: 3 is '3', and
// 7 is not '007'. But SQLite joins an INTEGER column's 7 to '007', and never tells a table the
// other side's type. So a number that may come from a table finds such text if no key equals it.
class KeyFilter {
 public:
  struct Test {
    Plan::Condition condition;
    std::optional<CaseRule> rule;
    Affinity affinity;
    OwnedValue value = OwnedValue();  // A key, or a range's bound as it was given.
    bool finds_null = false;
    bool finds_padded = false;
    Interner keys = {}, numbers = {};  // A list's keys, and those that were given as numbers.
  };

  // One value per condition.
  void start(KeyColumns& table, std::span<const Plan::Condition> conditions, Arguments values);
  // In the order of their columns.
  const std::vector<Test>& tests() const { return tests_; }
  bool passes(KeyColumns& table, const Test& test, const Value& cell);
  // For when the table's rows have changed.
  void forget_rows() { plain_numbers_.clear(); }

 private:
  Value key_in(const Test& test, const Value& value);
  void read_list(Test& test, sqlite3_value* list);
  bool is_padded_match(KeyColumns& table, const Test& test, const Value& key);
  const std::vector<double>& plain_numbers(KeyColumns& table, std::size_t column);

  std::vector<Test> tests_;
  std::map<std::size_t, std::vector<double>> plain_numbers_;  // A column's numeric keys, sorted.
  std::string scratch_;
};

}  // namespace crowd
