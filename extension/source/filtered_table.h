#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "extension/source/source.h"

namespace crowd {

// The rows of a table or view that hold some keys, which an index on it can find.
class FilteredTable final : public SourceTable {
 public:
  using FilterOther = std::function<void(FilteredTable&)>;

  FilteredTable(Connection& connection, const Source& source)
      : connection_(connection), home_schema_(source.home_schema), whole_(connection, source) {}

  // Keeps the rows whose `column` holds one of `keys`: as it is spelled there, or without the space
  // around it, or a number as text and the reverse. A collation may let in further rows.
  void keep(const std::string& column, const ValueList& keys);
  // Every table that other_table() gives goes through `filter`.
  void filter_others(FilterOther filter) { filter_others_ = std::move(filter); }

  std::string title() const override { return whole_.title(); }
  bool is_query() const override { return false; }
  std::string sql_name() override { return whole_.from().sql; }
  bool has_rowid() override { return whole_.has_rowid(); }
  std::vector<std::string> column_names() override;
  void scan(std::span<const std::string> columns, const VisitRow& visit) override;
  std::vector<ValueList> first_rows(int count) override { return whole_.first_rows(count); }
  std::unique_ptr<SourceTable> other_table(std::string_view name) const override;

 private:
  Connection& connection_;
  std::string home_schema_;
  SqlTable whole_;
  std::optional<std::vector<std::string>> column_names_;
  std::string condition_;
  ValueList parameters_;
  FilterOther filter_others_;
};

}  // namespace crowd
