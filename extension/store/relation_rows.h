#pragma once

#include <memory>
#include <vector>

#include "extension/store/stored_model.h"
#include "extension/table/relation.h"

// A model keeps the rows of some relations as they are. Columns are matched by name, so a column
// that a relation gains in a later release reads as NULL from an older model.
namespace crowd {

const Relation& relation_named(std::string_view name);

// One group's rows of a relation, on their way into a shadow table.
class RelationRows {
 public:
  RelationRows(std::string_view relation, const Layout& layout, const Query& query);

  std::size_t size() const { return rows_->size(); }
  // Of those columns of the table that the relation has.
  std::size_t width() const { return columns_.size(); }
  Value cell(std::size_t row, std::size_t column) { return rows_->cell(row, columns_[column]); }
  // Gives the writer all those.
  void put(std::size_t row, ShadowWriter& writer);
  // For a table that holds fit, position and such columns only.
  void write_all(std::int64_t fit, ShadowWriter& writer, Runtime& runtime);

 private:
  std::unique_ptr<Rows> rows_;
  std::vector<std::size_t> columns_;
};

// Whether the model can give this relation without its source.
bool stores_relation(const StoredModel& model, const Relation& relation, bool sparse);

// The rows of such a relation, for each of the model's fits.
std::vector<std::unique_ptr<Rows>> read_relation(const StoredModel& model, const Relation& relation,
                                                 const Options& options, Context& context);

}  // namespace crowd
