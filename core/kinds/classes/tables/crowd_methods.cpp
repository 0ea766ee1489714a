// crowd_methods: one row per estimator.

#include <array>

#include "core/kinds/classes/kind.h"

namespace crowd::crowd_methods_table {
namespace {

constexpr std::array<ColumnSpec, 3> kColumns = {{{"method"}, {"description"}, {"citation"}}};

std::unique_ptr<Rows> open(const Query& /*query*/) {
  auto rows = std::make_unique<ListedRows>();
  for (const MethodInfo& method : kClassesKind.methods()) {
    rows->add({method.name, method.description, method.citation});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_methods", .columns = kColumns, .input = Input::nothing, .open = open};

}  // namespace crowd::crowd_methods_table
