// crowd_review: one row per item, the most doubtful first.

#include <array>

#include "core/kinds/classes/quality/assessment.h"
#include "core/kinds/classes/quality/review.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_review_table {
namespace {

constexpr std::array<ColumnSpec, 6> kColumns = {{
    {"rank"},
    {"item", ColumnKind::item},
    {"label", ColumnKind::label},
    {"confidence"},
    {"reason"},
    {"ask_worker", ColumnKind::worker},
}};
enum class Column : std::uint8_t { rank, item, label, confidence, reason, ask_worker };

// Items without a vote come first, unless they are pinned.
std::vector<ReviewEntry> entries_for(const Group& group, Runtime& runtime) {
  const Dataset& data = group.data;
  const Fit& fit = *group.fit;
  const LeaveOneOut model = fit_leave_one_out(data.votes, fit.posterior, runtime);
  const ReviewQueue queue = review_queue(data.votes, group.estimator->name, fit.posterior, model,
                                         assess_workers(data.votes, fit, runtime, &model),
                                         anonymous_worker(data), runtime);
  std::vector<ReviewEntry> entries;
  entries.reserve(data.items.size());
  for (ItemId item = data.votes.items(); item < data.items.size(); ++item) {
    if (data.pin_of(item) == kNoClass)
      entries.push_back({item, Reason::few_votes, queue.best_worker});
  }
  entries.insert(entries.end(), queue.entries.begin(), queue.entries.end());
  for (ItemId item = data.votes.items(); item < data.items.size(); ++item) {
    if (data.pin_of(item) != kNoClass) entries.push_back({item, std::nullopt, std::nullopt});
  }
  return entries;
}

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  const Fit& fit = *group_of(query).fit;
  auto cell = [&data, &fit, entries = entries_for(group_of(query), query.runtime)](
                  std::size_t row, std::size_t column) -> Value {
    const ReviewEntry& entry = entries[row];
    const auto verdict = [&] {
      return entry.item < data.votes.items()
                 ? fit.posterior.verdict(entry.item)
                 : Verdict{.label = data.pin_of(entry.item), .confidence = 1};
    };
    switch (static_cast<Column>(column)) {
      case Column::rank:
        return row + 1;
      case Column::item:
        return data.items[entry.item];
      case Column::label:
        return data.class_value(verdict().label);
      case Column::confidence: {
        const Verdict best = verdict();
        return best.label != kNoClass ? best.confidence : Value();
      }
      case Column::reason:
        return entry.reason ? reason_name(*entry.reason) : Value();
      default:
        return entry.ask ? data.workers[*entry.ask] : Value();
    }
  };
  return computed_rows(data.items.size(), std::move(cell));
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_review", .columns = kColumns, .open = open};

}  // namespace crowd::crowd_review_table
