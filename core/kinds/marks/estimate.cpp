#include "core/kinds/marks/estimate.h"

#include <algorithm>
#include <cmath>

#include "core/kinds/marks/geometry_columns.h"
#include "core/kinds/marks/grouping.h"
#include "core/kinds/marks/knob.h"
#include "core/kinds/marks/matching.h"
#include "core/kinds/marks/nesting.h"
#include "core/kinds/marks/stages.h"

namespace crowd::marks {
namespace {

// So narrow that it gives the plain median: the middle edge, or the mean of the middle two.
constexpr double kPlainMedianBand = 1e-6;

std::uint32_t count_agreeing(const MarkTable& table, std::span<const std::uint32_t> members,
                             const Mark& result) {
  return static_cast<std::uint32_t>(std::ranges::count_if(
      members, [&](std::uint32_t member) { return table.matches(table.marks.all[member], result); }));
}

// The first on a tie.
NameId commonest_label(const MarkTable& table, std::span<const std::uint32_t> members) {
  std::vector<NameId> labels;
  for (const std::uint32_t member : members) labels.push_back(table.marks.all[member].label);
  std::ranges::sort(labels);
  NameId best = kNoName;
  std::size_t most = 0;
  for (std::size_t at = 0, run = 0; at < labels.size(); ++at) {
    run = at > 0 && labels[at] == labels[at - 1] ? run + 1 : 1;
    if (run > most) best = labels[at];
    most = std::max(most, run);
  }
  return best;
}

// What half of an item's workers or more marked: whole spans, or else candidates.
class MajorityRule {
 public:
  explicit MajorityRule(const MarkTable& table) : table_(table), median_(table, kPlainMedianBand) {}

  void propose(ItemId item, std::uint32_t candidate, std::vector<Proposal>& proposals) {
    const std::span<const Mark> marks = table_.marks.all;
    const double people = table_.sheets.count(item);
    for (auto rest = table_.candidates[candidate]; !rest.empty();) {
      const auto end = std::ranges::find_if(rest, [&](std::uint32_t member) {
        return table_.is_exact() && !marks[member].is_same(marks[rest.front()]);
      });
      const auto members = rest.first(static_cast<std::size_t>(end - rest.begin()));
      rest = rest.subspan(members.size());
      if (2 * static_cast<double>(members.size()) < people) continue;
      const Mark mark{median_(members, {}), commonest_label(table_, members)};
      const std::uint32_t agreeing = count_agreeing(table_, members, mark);
      proposals.push_back({mark, agreeing / people, agreeing, members});
    }
  }

 private:
  const MarkTable& table_;
  MedianShape median_;
};

// For each candidate on an item with gold, the gold mark that its median overlaps most.
std::vector<const Mark*> pins_of(const MarkTable& table, Runtime& runtime) {
  std::vector<const Mark*> pins(table.candidates.size());
  MedianShape median(table, kPlainMedianBand);
  Matcher matcher(runtime);
  std::vector<Mark> medians;
  for (ItemId item = 0; item < table.items(); ++item) {
    if (!table.has_gold(item)) continue;
    medians.clear();
    for (const std::uint32_t candidate : table.candidates.of_items.of(item)) {
      const auto members = table.candidates[candidate];
      runtime.poll(64 * members.size());
      pins[candidate] = &kNothingThere;
      medians.push_back({median(members, {}), commonest_label(table, members), 0, candidate});
    }
    std::ranges::sort(medians, &Mark::precedes);
    // Like with like first, for gold that gives one place two labels.
    std::vector<char> is_taken(table.gold[item].size());
    for (const bool by_label : {true, false}) {
      const double least = by_label ? table.min_iou : kLeastRelatedIou;
      for (const Match& pair : matcher.match(medians, table.gold[item], least, by_label)) {
        const Mark*& pin = pins[medians[pair.first].row];
        if (pin != &kNothingThere || is_taken[pair.second] != 0) continue;
        pin = &table.gold[item][pair.second];
        is_taken[pair.second] = 1;
      }
    }
  }
  return pins;
}

class ModelRule {
 public:
  ModelRule(const MarkTable& table, Estimate& estimate, Runtime& runtime)
      : table_(table), marks_(table.candidates.size()), confidences_(marks_.size(), 1), agreeing_(marks_.size()) {
    const auto pins = estimate.is_pinned ? pins_of(table, runtime) : std::vector<const Mark*>();
    Existence existence = estimate_existence(table, pins, runtime);
    estimate_labels(table, pins, existence.chances, marks_, confidences_, runtime);
    estimate_places(table, pins, existence.chances, marks_, confidences_, runtime);
    estimate.weights = std::move(existence.weights);
    estimate.rounds = existence.rounds;
    double same = knob("C0", 1.6), all = 2;
    for (std::uint32_t candidate = 0; candidate < marks_.size(); ++candidate) {
      const auto members = table.candidates[candidate];
      runtime.poll(8 * members.size());
      agreeing_[candidate] = count_agreeing(table, members, marks_[candidate]);
      if (members.size() < 2) continue;
      same += existence.chances[candidate] * agreeing_[candidate];
      all += existence.chances[candidate] * members.size();
    }
    const double mix = knob("MIX", .25), temper = knob("TEMP", 1), shift = knob("SHIFT", 0), anchor = knob("ANCH", 0), model = knob("MODEL", .3), prior = knob("CP", 1.5), tie = knob("TIE", 0);
    std::vector<double> sorted;
    double expected = 0;
    for (ItemId item = 0; item < table.items(); ++item) {
      for (const std::uint32_t candidate : table.candidates.of_items.of(item)) {
        const double marks = table.candidates.starts.count(candidate);
        const double share = marks / table.sheets.count(item);
        double z = std::clamp(existence.chances[candidate], 1e-9, 1 - 1e-9);
        z = 1 / (1 + std::exp(-(temper * std::log(z / (1 - z)) + shift + anchor * (share - .5) + (share >= .5 ? tie : -tie))));
        const double there = (1 - mix) * z + mix * share;
        const double plain = (agreeing_[candidate] - 1.0 + prior * same / all) / (marks - 1 + prior);
        const double fit = marks > 1 ? model * confidences_[candidate] + (1 - model) * std::max(plain, 0.0) : plain;
        confidences_[candidate] = there * fit;
        expected += there;
        sorted.push_back(there * fit);
      }
    }
    for (int step = 0; step < 5; ++step) {
      double right = 0, kept = 0;
      for (double c : sorted) if (c > least_) right += c, kept += 1;
      least_ = right / (kept + expected + 1e-9);
    }
    least_ *= knob("TAU", 1);
  }

  void propose(ItemId item, std::uint32_t candidate, std::vector<Proposal>& proposals) const {
    const double people = table_.sheets.count(item);
    const auto members = table_.candidates[candidate];
    if (confidences_[candidate] <= least_ && members.size() < people && !(agreeing_[candidate] > kKeep * people)) return;
    proposals.push_back({marks_[candidate], confidences_[candidate], agreeing_[candidate], members});
  }

 private:
  const double kKeep = knob("KEEP", 1);
  const MarkTable& table_;
  std::vector<Mark> marks_;
  std::vector<double> confidences_;
  std::vector<std::uint32_t> agreeing_;
  double least_ = 0.3;
};

void add_gold(const MarkTable& table, ItemId item, Matcher& matcher, Estimate& estimate) {
  const GeometryColumns columns(table.answers, table.is_boxes, true);
  const std::size_t first = estimate.support.size();
  for (const Mark& mark : table.gold[item]) {
    estimate.marks.all.push_back(mark);
    estimate.support.push_back({1, 0, item, columns.sizes(mark.row)});
  }
  for (const std::uint32_t sheet : table.sheets.of(item)) {
    for (const Match& pair :
         matcher.match(table.gold[item], table.marks[sheet], table.min_iou, table.gold_has_labels)) {
      ++estimate.support[first + pair.first].agreeing;
    }
  }
}

template <class Rule>
void collect(const MarkTable& table, Rule rule, std::string_view nested, Estimate& estimate,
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
      return std::pair(left.confidence, left.members[0]) > std::pair(right.confidence, right.members[0]);
    });
    const auto repeats = std::ranges::unique(proposals, &Mark::is_same, &Proposal::mark);
    proposals.erase(repeats.begin(), repeats.end());
    nesting.resolve(proposals);
    for (const Proposal& proposal : proposals) {
      const Shape& shape = proposal.mark.shape;
      Support support{proposal.confidence, proposal.agreeing, item, {shape.size(0), shape.size(1)}};
      for (const std::uint32_t member : proposal.members) {
        const Mark& drawn = table.marks.all[member];
        for (const std::size_t axis : {0U, 1U}) {
          if (drawn.shape.low[axis] == shape.low[axis] && drawn.shape.high[axis] == shape.high[axis]) {
            support.size[axis] = columns.sizes(drawn.row)[axis];
          }
        }
      }
      estimate.marks.all.push_back(proposal.mark);
      estimate.support.push_back(support);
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
