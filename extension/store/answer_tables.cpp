#include "extension/store/answer_tables.h"

#include <algorithm>

namespace crowd {

AnswerTables::AnswerTables(const Kind& kind) {
  using enum FieldType;
  const std::vector<const Relation*> relations = kind.relations();
  std::size_t at = 0;
  // The relation's columns come first, and then `own`.
  const auto add = [&](const Layout& like, std::string_view ending, std::string_view counted_in,
                       std::initializer_list<Field> own) {
    const Relation* relation = *std::ranges::find(relations, like.suffix, &Relation::stored_in);
    for (const ColumnSpec& column : relation->columns)
      fields_[at].push_back({column.name, anything});
    fields_[at].insert(fields_[at].end(), own);
    stored_[at] = {relation, {like.suffix, fields_[at], ending}, counted_in};
    ++at;
  };
  constexpr std::string_view kByFit = ", PRIMARY KEY (fit, position)) WITHOUT ROWID";
  add(kFitsTable, ")", "",
      {{"group_key", anything},
       {"fit", row_id},
       {"source_hash", integer},
       {"item_rows", count},
       {"worker_rows", count},
       {"parameter_rows", count}});
  add(kItemsTable, ", UNIQUE (lookup, id))", "item_rows",
      {{"group_key", anything}, {"id", row_id}, {"fit", integer}, {"lookup", anything}});
  add(kWorkersTable, kByFit, "worker_rows", {{"fit", integer}, {"position", count}});
  add(kParametersTable, kByFit, "parameter_rows", {{"fit", integer}, {"position", count}});
}

const AnswerTables::Stored* AnswerTables::find(const Relation& relation) const {
  const auto found = std::ranges::find(stored_, &relation, &Stored::relation);
  return found != stored_.end() ? &*found : nullptr;
}

std::vector<const Layout*> AnswerTables::layouts() const {
  std::vector<const Layout*> all{&kInfoTable};
  for (const Stored& table : stored_) all.push_back(&table.layout);
  return all;
}

}  // namespace crowd
