#include "core/kinds/marks/quality.h"

#include <algorithm>

#include "core/kinds/marks/grouping.h"
#include "core/kinds/marks/matching.h"
#include "core/math/clustered_share.h"

namespace crowd::marks {
namespace {

constexpr double kLeastMarksToJudge = 10;

// Each item is a cluster, since a worker's care varies from one to the next.
struct TrackRecord {
  std::uint32_t votes = 0;
  std::uint32_t gold_votes = 0;
  ClusteredShare f1;  // Under min_iou. The next three only ask for the same thing and label.
  ClusteredShare precision;
  ClusteredShare recall;
  ClusteredShare placement;
  ClusteredShare labels;  // Right ones, among the marks that lie on something.
  ClusteredShare gold_f1;
};

double count_of(const auto& list) { return static_cast<double>(list.size()); }

// An item checks a worker if someone else saw it too, or if it is pinned.
std::vector<TrackRecord> track_records(const MarkTable& table, const Estimate& estimate,
                                       Runtime& runtime) {
  runtime.require_memory(static_cast<double>(table.workers()) * 2 * sizeof(TrackRecord),
                         "judging the workers");
  std::vector<TrackRecord> records(table.workers());
  Matcher matcher(runtime);
  for (ItemId item = 0; item < table.items(); ++item) {
    const bool is_pinned = estimate.is_pinned && table.has_gold(item);
    const auto sheets = table.sheets.of(item);
    for (const std::uint32_t sheet : sheets) {
      runtime.poll(32);
      // The result of two sheets would take the side of one of them.
      const auto result = sheets.size() == 2 && !is_pinned
                              ? table.marks[sheets[sheet == sheets[0] ? 1 : 0]]
                              : estimate.marks[item];
      const auto own = table.marks[sheet];
      TrackRecord& record = records[table.sheet_workers[sheet]];
      const std::uint32_t votes = std::max(table.marks.starts.count(sheet), 1U);
      record.votes += votes;
      if (table.has_gold(item)) {
        const auto known = table.gold[item];
        record.gold_votes += votes;
        record.gold_f1.add(
            count_of(matcher.match(own, known, table.min_iou, table.gold_has_labels)),
            (count_of(own) + count_of(known)) / 2);
      }
      if (table.sheets.count(item) < 2 && !is_pinned) continue;
      const double least = std::min(kLeastRelatedIou, table.min_iou);
      const double placed = count_of(matcher.match(own, result, least, false));
      const auto pairs = matcher.match(own, result, least, !is_pinned || table.gold_has_labels);
      double overlap = 0;
      double same = 0;
      for (const Match& pair : pairs) {
        overlap += pair.iou;
        same += pair.iou >= table.min_iou ? 1 : 0;
      }
      record.f1.add(same, (count_of(own) + count_of(result)) / 2);
      record.precision.add(count_of(pairs), count_of(own));
      record.recall.add(count_of(pairs), count_of(result));
      record.placement.add(overlap, count_of(pairs));
      record.labels.add(std::min(count_of(pairs), placed), placed);
    }
  }
  return records;
}

// Over the workers with enough marks; 0 if there are none.
double median_of(std::span<const TrackRecord> records, ClusteredShare TrackRecord::* share) {
  std::vector<double> values;
  for (const TrackRecord& record : records) {
    if ((record.*share).trials() >= kLeastMarksToJudge) values.push_back((record.*share).value());
  }
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Only a record that is clear with its whole interval gets a flag.
class Flags {
 public:
  Flags(std::span<const TrackRecord> records, std::size_t labels)
      : low_precision_(median_of(records, &TrackRecord::precision) / 2),
        low_f1_(median_of(records, &TrackRecord::f1) / 2),
        label_chance_(labels > 1 ? 1 / static_cast<double>(labels) : 0) {}

  std::string_view of(const TrackRecord& record) const {
    constexpr double kHardlyAny = 0.1;
    const double marks = record.precision.trials();
    if (record.recall.clusters() >= kLeastMarksToJudge &&
        marks <= kHardlyAny / 2 * record.recall.trials()) {
      return "constant";
    }
    if (marks < kLeastMarksToJudge) return "new";
    if (!record.labels.empty() && record.labels.high() < label_chance_) return "inverted";
    if (record.precision.high() < low_precision_ && record.f1.high() < low_f1_) return "random";
    return record.precision.low() > kHardlyAny ? "ok" : "new";
  }

 private:
  double low_precision_;
  double low_f1_;
  double label_chance_;
};

}  // namespace

std::vector<WorkerRecord> worker_records(const MarkTable& table, const Estimate& estimate,
                                         Runtime& runtime) {
  const std::vector<TrackRecord> records = track_records(table, estimate, runtime);
  const Flags flags(records, table.answers.dictionaries[0].size());
  std::vector<WorkerRecord> workers;
  for (WorkerId id = 0; id < records.size(); ++id) {
    runtime.poll(32);
    const TrackRecord& record = records[id];
    WorkerRecord& worker = workers.emplace_back();
    worker.votes = record.votes;
    worker.gold_votes = record.gold_votes;
    worker.flag = "new";
    if (id == table.answers.anonymous) continue;
    worker.flag = flags.of(record);
    if (!record.gold_f1.empty()) worker.gold_accuracy = record.gold_f1.value();
    if (record.f1.empty()) continue;
    worker.accuracy = record.f1.value();
    worker.accuracy_low = record.f1.low();
    worker.accuracy_high = record.f1.high();
    if (!estimate.weights.empty()) worker.weight = estimate.weights[id];
  }
  return workers;
}

std::vector<Measure> worker_measures(const MarkTable& table, const Estimate& estimate,
                                     Runtime& runtime) {
  const std::vector<TrackRecord> records = track_records(table, estimate, runtime);
  std::vector<Measure> measures;
  for (WorkerId id = 0; id < records.size(); ++id) {
    runtime.poll(64);
    if (id == table.answers.anonymous) continue;
    const auto add = [&](std::string_view name, const ClusteredShare& share) {
      measures.push_back(share.empty() ? Measure{id, name, {}}
                                       : Measure{id, name, share.value(), share.low(), share.high(),
                                                 static_cast<std::uint32_t>(share.trials())});
    };
    add("precision", records[id].precision);
    add("recall", records[id].recall);
    add("placement", records[id].placement);
  }
  return measures;
}

std::vector<Agreement> sheet_agreement(const MarkTable& table, std::uint64_t seed,
                                       Runtime& runtime) {
  Matcher matcher(runtime);
  const auto distance = [&](std::uint32_t one, std::uint32_t other) {
    const double marks = count_of(table.marks[one]) + count_of(table.marks[other]);
    double overlap = 0;
    for (const Match& pair : matcher.match(table.marks[one], table.marks[other], 0)) {
      overlap += pair.iou;
    }
    return marks > 0 ? 1 - (2 * overlap / marks) : 0;
  };
  return agreement_by_distance(table.sheets.at, distance, "IoU distance", seed, runtime);
}

}  // namespace crowd::marks
