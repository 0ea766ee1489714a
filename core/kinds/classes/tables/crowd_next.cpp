// crowd_next: the unsettled items, the least sure first, each with the worker to ask.

#include <array>

#include "core/kinds/classes/next/plan.h"

namespace crowd::crowd_next_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {{
    {"rank"},
    {"item", ColumnKind::item},
    {"worker", ColumnKind::worker},
    {"sureness"},
    {"gain"},
}};
enum class Column : std::uint8_t { rank, item, worker, sureness, gain };

std::unique_ptr<Rows> open(const Query& query) {
  const auto& plan = dynamic_cast<const NextVotes&>(query.result);
  return computed_rows(plan.items.size(), [&plan](std::size_t row, std::size_t column) -> Value {
    switch (static_cast<Column>(column)) {
      case Column::rank:
        return row + 1;
      case Column::item:
        return plan.items[row];
      case Column::worker:
        return plan.workers[row];
      case Column::sureness:
        return plan.sureness[row];
      default:
        return plan.gains[row];
    }
  });
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_next", .columns = kColumns, .options = kNextOptions, .open = open};

}  // namespace crowd::crowd_next_table
