// crowd_counts: one round of dawid_skene on a part of a table. A shared row, and one per worker.

#include <array>

#include "core/kinds/classes/part_counts.h"

namespace crowd::crowd_counts_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {
    {{"round"}, {"scope"}, {"worker", ColumnKind::worker}, {"numbers"}, {"is_last"}}};
enum class Column : std::uint8_t { round, scope, worker, numbers, is_last };

Value blob_of(std::span<const double> numbers) {
  return Value::blob({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
}

std::unique_ptr<Rows> open(const Query& query) {
  const ValueList& workers = group_of(query).data.workers;
  const auto part =
      std::make_shared<const PartCounts>(count_part(group_of(query), query.options, query.runtime));
  const auto cell = [part, &workers](std::size_t row, std::size_t column) -> Value {
    const std::size_t width = part->by_worker.size() / workers.size();
    switch (static_cast<Column>(column)) {
      case Column::round:
        return part->round;
      case Column::scope:
        return row == 0 ? "shared" : "worker";
      case Column::worker:
        return row == 0 ? Value() : workers[row - 1];
      case Column::numbers:
        return blob_of(row == 0 ? std::span(part->shared)
                                : std::span(part->by_worker).subspan((row - 1) * width, width));
      default:
        return part->is_last;
    }
  };
  return computed_rows(part->shared.empty() ? 0 : 1 + workers.size(), cell);
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_counts", .columns = kColumns, .input = Input::votes, .open = open};

}  // namespace crowd::crowd_counts_table
