#include "core/kinds/common/decisions/decision_rows.h"

#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/common/decisions/checked_parts.h"
#include "core/kinds/common/decisions/comparison.h"
#include "core/kinds/common/decisions/means.h"
#include "core/math/distributions.h"

namespace crowd {
namespace {

// Whole tasks would be drawn, and their items are not independent.
void refuse_repeated_tasks(const SamplingFrame& frame, const Part& part, const Options& options,
                           std::vector<const Part*>& last_part) {
  for (const ItemId item : part.items) {
    const std::uint32_t task = frame.tasks->of_item[item];
    const Value key = frame.tasks->keys[task];
    if (std::exchange(last_part[task], &part) != &part || key.is_null()) continue;
    throw Error(concat("option pair needs one item for each task and part, and the part ",
                       describe(part.key), " has several where ", quote(options.text("pair")),
                       " is ", describe(key), "; tell them apart with by=COLUMN or a finer task ",
                       "column, or leave pair out"));
  }
}

}  // namespace

std::unique_ptr<Rows> sample_rows(const SamplingFrame& frame, const Query& query) {
  const Options& options = query.options;
  if (options.has("pair") && !options.has("per")) {
    throw Error("option pair draws the same tasks for every part; name the parts with per=COLUMN");
  }
  auto rows = std::make_unique<ListedRows>();
  std::vector<const Part*> last_part(frame.tasks ? frame.tasks->keys.size() : 0);
  for (const Part& part : parts_of(frame, query.runtime)) {
    if (frame.tasks) refuse_repeated_tasks(frame, part, options, last_part);
    std::size_t rank = 0;
    for (const ItemId item :
         draw_sample(frame, part.items, static_cast<std::size_t>(options.integer("size")),
                     static_cast<std::uint64_t>(options.integer("seed")), query.runtime)) {
      query.runtime.poll(8);
      ++rank;
      if (!frame.is_checked(item)) rows->add({rank, frame.items[item], part.key});
    }
  }
  return rows;
}

std::unique_ptr<Rows> share_rows(const Predictions& fit, double within, const Query& query) {
  const Options& options = query.options;
  const double reach = normal_reach(options.real("level"));
  const std::vector<CheckedPart> parts = checked_parts(fit, options, query.runtime);
  auto rows = std::make_unique<ListedRows>();
  for (const ShareRow& row : estimate_shares(fit, parts, options, query.runtime)) {
    query.runtime.poll(200);
    const CheckedPart& part = parts[row.part];
    const double target = std::pow(within / reach, 2) - row.future_variance;
    std::vector<std::string> notes = part.notes;
    if (!row.share) {
      notes = {why_no_interval(part, options)};
    } else if (target < 0) {
      notes.push_back(concat("within=", format_number(within), " is out of reach: checking all ",
                             part.items.size(), " items gives ",
                             format_fixed(reach * std::sqrt(row.future_variance), 3),
                             "; label more items, or pass population=items"));
    }
    const auto share = [&](double Interval::* field) {
      return row.share ? Value((*row.share).*field) : Value();
    };
    rows->add({part.key, fit.label(row.label), share(&Interval::value), share(&Interval::low),
               share(&Interval::high), row.judged_share, part.items.size(), part.gold.size(),
               row.estimate.checks_for(target, kFewestGold),
               Value::text_or_null(join(notes, "; "))});
  }
  return rows;
}

std::unique_ptr<Rows> compare_rows(const Predictions& fit, const Query& query) {
  if (!query.options.has("per")) {
    throw Error("name the column that holds the systems or parts to compare, with per=COLUMN");
  }
  const std::vector<CheckedPart> parts = checked_parts(fit, query.options, query.runtime);
  if (parts.size() == 1 && !query.options.has("by")) {
    throw Error(concat("every item has ", describe(parts.front().key), " in ",
                       quote(query.options.text("per")),
                       ", so there is nothing to compare; name another column with per="));
  }
  auto rows = std::make_unique<ListedRows>();
  compare_parts(fit, parts, query.options, query.runtime, [&](const Difference& row) {
    const auto end = [&](double Interval::* field) {
      return row.interval ? Value((*row.interval).*field) : Value();
    };
    Value higher;
    if (row.interval && !row.interval->holds(0)) {
      higher = row.interval->value > 0 ? row.first.key : row.second.key;
    }
    rows->add({row.first.key, row.second.key, fit.label(row.label), end(&Interval::value),
               end(&Interval::low), end(&Interval::high), higher, Value::text_or_null(row.notes)});
  });
  return rows;
}

}  // namespace crowd
