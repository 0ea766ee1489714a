// crowd_worker_pairs: one row per pair of workers with shared items.

#include <array>

#include "core/kinds/classes/quality/pairs.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_worker_pairs_table {
namespace {

constexpr std::array<ColumnSpec, 7> kColumns = {{
    {"worker_a", ColumnKind::worker},
    {"worker_b", ColumnKind::worker},
    {"shared"},
    {"agreement"},
    {"kappa"},
    {"shared_error_z"},
    {"flag"},
}};

constexpr std::array kOptions = {
    integer_option("min_shared", "1", 1, kLargestCount, "Leave out pairs with fewer shared items")};

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  const LeaveOneOut panel =
      fit_leave_one_out(data.votes, group_of(query).fit->posterior, query.runtime);
  std::vector<WorkerPair> pairs =
      compare_workers(data.votes, panel, query.runtime,
                      static_cast<std::uint32_t>(query.options.integer("min_shared")));
  const std::size_t size = pairs.size();
  return computed_rows(
      size, [&data, pairs = std::move(pairs)](std::size_t row, std::size_t column) {
        const WorkerPair& pair = pairs[row];
        if (column < 2) return data.workers[column == 0 ? pair.first : pair.second];
        return std::array<Value, 5>{pair.shared, pair.agreement, pair.kappa, pair.shared_error_z,
                                    flag_name(pair.flag)}[column - 2];
      });
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_worker_pairs", .columns = kColumns, .options = kOptions, .open = open};

}  // namespace crowd::crowd_worker_pairs_table
