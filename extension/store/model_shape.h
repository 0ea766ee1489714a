#pragma once

#include <optional>
#include <vector>

#include "extension/store/answer_tables.h"

namespace crowd {

// What a model of one kind shows, and which shadow tables it has.
class ModelShape {
 public:
  explicit ModelShape(const Kind& kind);

  // Those of SELECT * FROM model, which are the first of the items table.
  std::span<const ColumnSpec> columns() const { return columns_; }
  const Layout& items() const { return answers_ ? answers_->items().layout : kItemsTable; }
  std::vector<const Layout*> tables(std::int64_t format) const;

 private:
  std::optional<AnswerTables> answers_;
  std::vector<ColumnSpec> columns_;
  std::vector<const Layout*> tables_;
};

}  // namespace crowd
