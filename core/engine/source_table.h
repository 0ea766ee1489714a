#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/value_list.h"

namespace crowd {

// The cells of one row. They last only as long as the call that gets them.
using Row = std::span<const Value>;
using VisitRow = std::function<void(Row)>;

// A table, view or query that the core can read without knowing SQLite.
class SourceTable {
 public:
  virtual ~SourceTable() = default;

  // For messages: the quoted name, or "the query".
  virtual std::string title() const = 0;
  virtual bool is_query() const = 0;
  // For cures that are SQL: what stands after FROM.
  virtual std::string sql_name() = 0;
  // Whether scan() can be asked for the column rowid, though column_names() lacks it.
  virtual bool has_rowid() = 0;
  virtual std::vector<std::string> column_names() = 0;
  virtual void scan(std::span<const std::string> columns, const VisitRow& visit) = 0;
  // Up to `count` rows, with all their columns.
  virtual std::vector<ValueList> first_rows(int count) = 0;
  // The table that an option such as gold names.
  virtual std::unique_ptr<SourceTable> other_table(std::string_view name) const = 0;
};

}  // namespace crowd
