#include "core/kinds/marks/estimate.h"

#include <algorithm>

#include "core/kinds/marks/geometry_columns.h"
#include "core/kinds/marks/matching.h"
#include "core/kinds/marks/selection.h"

namespace crowd::marks {
namespace {

// Where a worker drew these very edges, the size is the one in their row.
std::array<double, 2> sizes_of(const MarkTable& table, const GeometryColumns& columns,
                               const Proposal& proposal) {
  const Shape& shape = proposal.mark.shape;
  std::array sizes{shape.size(0), shape.size(1)};
  if (table.is_whole || !table.is_boxes) return sizes;
  for (const std::size_t axis : {0U, 1U}) {
    const auto same = std::ranges::find_if(proposal.members, [&](std::uint32_t member) {
      const Shape& drawn = table.marks.all[member].shape;
      return drawn.low[axis] == shape.low[axis] && drawn.high[axis] == shape.high[axis];
    });
    sizes[axis] = same == proposal.members.end() ? shape.rounded_size(axis)
                                                 : columns.sizes(table.marks.all[*same].row)[axis];
  }
  return sizes;
}

void add_gold(const MarkTable& table, ItemId item, Matcher& matcher, Estimate& estimate) {
  const GeometryColumns columns(table.answers, table.is_boxes, true);
  const std::size_t first = estimate.support.size();
  for (const Mark& mark : table.gold[item]) {
    estimate.marks.all.push_back(mark);
    estimate.support.push_back({1, 0, item, columns.sizes(mark.row)});
  }
  for (const std::uint32_t sheet : table.sheets.of(item)) {
    for (const Match& pair : matcher.match(table.gold[item], table.marks[sheet], table.min_iou,
                                           table.gold_has_labels)) {
      ++estimate.support[first + pair.first].agreeing;
    }
  }
}

template <class Rule>
void collect(const MarkTable& table, Rule&& rule, std::string_view nested, Estimate& estimate,
             Runtime& runtime) {
  const GeometryColumns columns(table.answers, table.is_boxes, false);
  Nesting nesting(table, nested, runtime);
  Matcher matcher(runtime);
  std::vector<Proposal> proposals;
  for (ItemId item = 0; item < table.items(); estimate.marks.end_list(), ++item) {
    runtime.poll(8);
    if (estimate.is_pinned && table.has_gold(item)) {
      add_gold(table, item, matcher, estimate);
      continue;
    }
    proposals.clear();
    for (const std::uint32_t candidate : table.candidates.of_items.of(item)) {
      runtime.poll(64 * table.candidates.starts.count(candidate));
      rule.propose(item, candidate, proposals);
    }
    std::ranges::sort(proposals, [](const Proposal& left, const Proposal& right) {
      if (!left.mark.is_same(right.mark)) return left.mark.precedes(right.mark);
      return std::pair(left.confidence, left.members[0]) >
             std::pair(right.confidence, right.members[0]);
    });
    const auto repeats = std::ranges::unique(proposals, &Mark::is_same, &Proposal::mark);
    proposals.erase(repeats.begin(), repeats.end());
    nesting.resolve(proposals);
    for (const Proposal& proposal : proposals) {
      estimate.marks.all.push_back(proposal.mark);
      estimate.support.push_back(
          {proposal.confidence, proposal.agreeing, item, sizes_of(table, columns, proposal)});
    }
  }
  if (nesting.dropped() == 0) return;
  estimate.notes.push_back(concat("left out ", counted(nesting.dropped(), "span"),
                                  " for overlapping a surer one; nested=on keeps them"));
}

}  // namespace

Estimate estimate_marks(const MarkTable& table, const Options& options, bool pins_gold,
                        Runtime& runtime) {
  Estimate estimate;
  estimate.is_pinned = pins_gold && table.answers.gold.size() > 0;
  const std::string_view nested = options.text("nested");
  if (options.text("method") == "majority") {
    collect(table, MajorityRule(table), nested == "off" ? "off" : "on", estimate, runtime);
  } else {
    collect(table, ModelRule(table, estimate, runtime), nested, estimate, runtime);
  }
  return estimate;
}

}  // namespace crowd::marks
