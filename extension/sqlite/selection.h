#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/engine/row_set.h"
#include "extension/sqlite/key_filter.h"

namespace crowd {

// Walks the rows that meet a plan's conditions. The first lookup scans; from the second on there is
// a hash index, so that a join takes linear time.
class Selection final : KeyColumns {
 public:
  Selection(sqlite3* db, std::span<const ColumnSpec> columns, std::unique_ptr<RowSet> rows);

  // One value per condition.
  void start(std::span<const Plan::Condition> conditions, Arguments values);
  void advance() {
    if (++row_ >= matches_until_) seek_match();
  }
  bool done() const { return row_ >= rows_->size(); }
  std::size_t row() const { return row_; }
  Value cell(std::size_t column) { return rows_->cell(row_, column); }

 private:
  // A hash table with chaining. Each entry is a run of rows that agree in the indexed columns.
  struct Index {
    struct Run {
      std::size_t begin;
      std::uint32_t hash;
      std::uint32_t next;
    };
    std::vector<Run> runs;
    std::vector<std::uint32_t> heads;
  };
  static constexpr std::uint32_t kEnd = ~std::uint32_t{0};

  std::optional<CaseRule> case_rule(std::size_t column) override { return rules_[column]; }
  void scan(std::size_t column, const std::function<void(const Value&)>& visit) override;

  std::uint64_t bucket_of(const Value& value, std::size_t column);
  std::size_t indexed_run_end(std::size_t row);
  Index build_index();
  bool enter_next_run();
  void seek_match();
  void count_step();

  sqlite3* db_;
  std::span<const ColumnSpec> columns_;
  std::vector<std::optional<CaseRule>> rules_;
  std::unique_ptr<RowSet> rows_;
  std::map<std::vector<std::size_t>, Index> indexes_;
  bool looked_up_before_ = false;
  std::size_t steps_ = 0;
  std::string scratch_;

  KeyFilter filter_;
  std::vector<std::size_t> indexed_columns_;
  const Index* index_ = nullptr;
  std::uint32_t wanted_hash_ = 0;
  std::uint32_t next_run_ = kEnd;
  std::size_t row_ = 0;
  std::size_t run_until_ = 0;
  std::size_t matches_until_ = 0;
};

}  // namespace crowd
