#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "extension/sqlite/key_filter.h"
#include "extension/store/model_shape.h"
#include "extension/store/stored_model.h"

namespace crowd {

struct ColumnTyping {
  Affinity affinity = Affinity::none;
  // Its keys have several types. Then parameters, lists and joins compare as in its source.
  bool is_mixed = false;
};
using ModelTyping = std::vector<ColumnTyping>;

// xBestIndex for a model. Its only index is on item, and serves both = and IN.
void choose_model_plan(sqlite3_index_info& info, std::span<const ColumnSpec> columns,
                       const ModelTyping& typing);

// Walks the rows of a model for one cursor. Its statements stay prepared for the next cursor.
class ModelReader final : KeyColumns {
 public:
  ModelReader(const Shadow& shadow, const ModelShape& shape, ModelTyping typing)
      : shadow_(shadow),
        layout_(shape.items()),
        columns_(shape.columns()),
        typing_(std::move(typing)),
        info_(shadow) {}

  void start(const char* plan_text, Arguments values);
  void advance();
  // Ends its statements, and forgets which fit it has read.
  void close();

  bool done() const { return rows_ == nullptr; }
  Value cell(std::size_t column) const { return (*rows_)[column]; }
  std::int64_t row_id() const { return (*rows_)[columns_.size()].integer(); }

 private:
  std::optional<CaseRule> case_rule(std::size_t column) override;
  Affinity affinity(std::size_t column) const override { return typing_[column].affinity; }
  void scan(std::size_t column, const std::function<void(const Value&)>& visit) override;

  void check_generation();
  bool step();
  bool passes();

  const Shadow& shadow_;
  const Layout& layout_;
  std::span<const ColumnSpec> columns_;
  ModelTyping typing_;
  ModelInfo info_;
  std::optional<ShadowRows> all_;
  std::optional<ShadowRows> by_key_;

  std::optional<std::int64_t> generation_;
  std::uint64_t changes_seen_ = 0;
  std::uint64_t changes_at_start_ = 0;
  std::int64_t items_ = 0;
  std::optional<CaseRule> label_case_;

  std::string plan_text_;
  Plan plan_;
  KeyFilter filter_;
  std::int64_t filter_generation_ = 0;
  ValueList further_keys_;
  std::size_t next_key_ = 0;
  std::int64_t rows_seen_ = 0;
  ShadowRows* rows_ = nullptr;
};

}  // namespace crowd
