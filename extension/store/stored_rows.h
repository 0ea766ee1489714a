#pragma once

#include <memory>
#include <vector>

#include "core/engine/relation.h"
#include "extension/store/stored_model.h"

// A model keeps the rows of each relation that names a shadow table in `stored_in`. Columns are
// matched by name, so one that a relation gains in a later release is NULL in an older model.
namespace crowd {

const Relation& relation_stored_in(const Layout& layout);

// One group's rows of a relation, on their way into a shadow table.
class RelationRows {
 public:
  RelationRows(const Layout& layout, const Query& query);

  std::size_t size() const { return rows_->size(); }
  // How many of the table's columns the relation fills.
  std::size_t width() const { return columns_.size(); }
  Value cell(std::size_t row, std::size_t column) { return rows_->cell(row, columns_[column]); }
  // Gives the writer the cells of one row.
  template <class Writer>
  void put(std::size_t row, Writer& writer) {
    for (const std::size_t column : columns_) writer << rows_->cell(row, column);
  }
  // For a table whose only other columns are fit and position.
  void write_all(FitRowWriter& writer, Runtime& runtime);

 private:
  std::unique_ptr<Rows> rows_;
  std::vector<std::size_t> columns_;
};

// A Result whose relation has these cells, row after row.
std::unique_ptr<Result> stored_result(const Value& group_key, ValueList cells);

// Whether the model can give this relation without its source.
bool stores_relation(const StoredModel& model, const Relation& relation, bool sparse);

// What such a relation reads, for each of the model's fits.
Results read_results(const StoredModel& model, const Relation& relation, bool sparse,
                     Runtime& runtime);

}  // namespace crowd
