#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "extension/sqlite/plan.h"
#include "extension/store/stored_model.h"

namespace crowd {

// The columns of SELECT * FROM model.
std::array<ColumnSpec, kModelColumns> model_columns();

// Plan::choose for a model. Its only index is on item, and serves both = and IN.
void choose_model_plan(sqlite3_index_info& info);

// Walks the rows of a model for one cursor. Its statements stay prepared for the next cursor.
class ModelReader {
 public:
  explicit ModelReader(const Shadow& shadow) : shadow_(shadow), info_(shadow) {}

  void start(int plan_number, const char* plan_text, Arguments values);
  void advance();
  // Ends its statements, and forgets which fit it has read.
  void close();

  bool done() const { return rows_ == nullptr; }
  Value cell(std::size_t column) const { return (*rows_)[column]; }
  std::int64_t row_id() const { return (*rows_)[kModelColumns].integer(); }

 private:
  struct Literal {
    Plan::Condition condition;
    OwnedValue key;
  };

  void check_generation();
  void add_keys_of_list(sqlite3_value* list);
  Value literal_key(const Value& value, std::size_t column);
  bool step();
  bool passes();

  const Shadow& shadow_;
  std::array<ColumnSpec, kModelColumns> columns_ = model_columns();
  ModelInfo info_;
  std::optional<ShadowRows> all_;
  std::optional<ShadowRows> by_key_;

  std::optional<std::int64_t> generation_;
  std::uint64_t changes_seen_ = 0;
  std::int64_t items_ = 0;
  std::optional<CaseRule> label_case_;

  std::string plan_text_;
  Plan plan_;
  std::vector<Literal> literals_;
  ValueList further_keys_;
  std::size_t next_key_ = 0;
  std::int64_t rows_seen_ = 0;
  ShadowRows* rows_ = nullptr;
  std::string scratch_;
};

}  // namespace crowd
