// crowd_workers: one row per worker, with how far to trust them.

#include <array>

#include "core/quality/workers.h"
#include "extension/table/rows.h"

namespace crowd {
namespace {

constexpr std::array<ColumnSpec, 9> kColumns = {{
    {"worker", ColumnKind::worker},
    {"votes"},
    {"accuracy"},
    {"accuracy_low"},
    {"accuracy_high"},
    {"weight"},
    {"gold_votes"},
    {"gold_accuracy"},
    {"flag"},
}};

struct GoldRecord {
  std::uint32_t votes = 0;
  std::uint32_t right = 0;
};

std::vector<GoldRecord> gold_records(const Dataset& data) {
  std::vector<GoldRecord> records(data.votes.workers());
  for (ItemId item = 0; item < data.votes.items(); ++item) {
    if (data.gold_of(item) == kNoClass) continue;
    for (const Vote& vote : data.votes.on(item)) {
      ++records[vote.worker].votes;
      records[vote.worker].right += vote.label == data.gold_of(item) ? 1 : 0;
    }
  }
  return records;
}

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = query.group.data;
  const Fit& fit = *query.group.fit;
  const std::vector<WorkerQuality> qualities = assess_workers(data.votes, fit, query.context);
  const std::vector<GoldRecord> records = gold_records(data);
  const auto weights = fit.parameters.has(kWeightBlock)
                           ? fit.parameters.per_worker(kWeightBlock, data.votes.workers(), 1)
                           : std::span<const double>();
  auto rows = std::make_unique<ListedRows>();
  for (WorkerId worker = 0; worker < data.votes.workers(); ++worker) {
    query.context.poll_at(worker);
    const WorkerQuality& quality = qualities[worker];
    const GoldRecord gold = records[worker];
    rows->add({data.workers[worker], quality.votes, quality.accuracy, quality.accuracy_low,
               quality.accuracy_high, weights.empty() ? Value() : weights[worker], gold.votes,
               gold.votes > 0 ? static_cast<double>(gold.right) / gold.votes : Value(),
               flag_name(quality.flag)});
  }
  return rows;
}

}  // namespace

extern constinit const Relation crowd_workers_relation{
    .name = "crowd_workers", .columns = kColumns, .is_also_aggregate = true, .open = open};

}  // namespace crowd
