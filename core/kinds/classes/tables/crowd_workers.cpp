// crowd_workers: one row per worker, with how far to trust them.

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/quality/assessment.h"
#include "core/kinds/classes/quality/gold_record.h"
#include "core/kinds/classes/result.h"
#include "core/kinds/common/columns.h"

namespace crowd::crowd_workers_table {
namespace {

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  const Fit& fit = *group_of(query).fit;
  const std::vector<WorkerQuality> qualities = assess_workers(data.votes, fit, query.runtime);
  const std::vector<GoldRecord> records = gold_records(data, query.runtime);
  const auto weights = fit.parameters.has(kWeightBlock)
                           ? fit.parameters.per_worker(kWeightBlock, data.votes.workers(), 1)
                           : std::span<const double>();
  auto rows = std::make_unique<ListedRows>();
  for (WorkerId worker = 0; worker < data.votes.workers(); ++worker) {
    query.runtime.poll(1);
    const WorkerQuality& quality = qualities[worker];
    const GoldRecord gold = records[worker];
    const bool is_weighed = !weights.empty() && !is_reference(data.votes, worker);
    rows->add({data.workers[worker], quality.votes, quality.accuracy, quality.accuracy_low,
               quality.accuracy_high, is_weighed ? weights[worker] : Value(), gold.votes,
               gold.votes > 0 ? gold.share() : Value(), flag_name(quality.flag)});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_workers",
                                         .columns = kWorkersColumns,
                                         .stored_in = "workers",
                                         .is_also_aggregate = true,
                                         .open = open};

}  // namespace crowd::crowd_workers_table
