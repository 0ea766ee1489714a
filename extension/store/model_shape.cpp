#include "extension/store/model_shape.h"

#include "core/kinds/classes/kind.h"

namespace crowd {

ModelShape::ModelShape(const Kind& kind) {
  if (&kind == &classes_kind::kind) {
    tables_.assign(kShadowTables.begin(), kShadowTables.end());
  } else {
    tables_ = answers_.emplace(kind).layouts();
  }
  const auto shown = kind.relations().front()->columns;
  columns_.assign(shown.begin(), shown.end());
  columns_.push_back({"group_key", ColumnKind::group});
}

std::vector<const Layout*> ModelShape::tables(std::int64_t format) const {
  std::vector<const Layout*> tables = tables_;
  if (!answers_ && format > 1)
    tables.insert(tables.end(), kAddedTables.begin(), kAddedTables.end());
  return tables;
}

}  // namespace crowd
