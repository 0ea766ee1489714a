// crowd_classes: one row per class, in class order.

#include <array>

#include "core/kinds/classes/quality/class_shares.h"
#include "extension/table/rows.h"

namespace crowd::crowd_classes_table {
namespace {

constexpr std::array<ColumnSpec, 4> kColumns = {
    {{"label", ColumnKind::label}, {"prior"}, {"votes"}, {"items"}}};

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = query.group.data;
  const std::vector<ClassShare> shares = class_shares(data, *query.group.fit, query.context);
  auto rows = std::make_unique<ListedRows>();
  for (ClassId label = 0; label < shares.size() && !data.items.empty(); ++label) {
    rows->add({data.classes[label], shares[label].prior, shares[label].votes, shares[label].items});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_classes", .columns = kColumns, .open = open};

}  // namespace crowd::crowd_classes_table
