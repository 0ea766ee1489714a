// crowd_classes: one row per class, in class order.

#include <array>

#include "core/kinds/classes/quality/class_shares.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_classes_table {
namespace {

constexpr std::array<ColumnSpec, 4> kColumns = {
    {{"label", ColumnKind::label}, {"prior"}, {"votes"}, {"items"}}};

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  const std::vector<ClassShare> shares = class_shares(data, *group_of(query).fit, query.runtime);
  auto rows = std::make_unique<ListedRows>();
  for (ClassId label = 0; label < shares.size() && !data.items.empty(); ++label) {
    rows->add({data.classes[label], shares[label].prior, shares[label].votes, shares[label].items});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_classes", .columns = kColumns, .stored_in = "classes", .open = open};

}  // namespace crowd::crowd_classes_table
