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

}  // namespace crowd
