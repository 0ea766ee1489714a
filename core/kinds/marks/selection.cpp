// A mark's confidence is the chance that something is there, times the chance that its label and
// edges are right. Workers err together more than the models allow, so each factor is mixed with a
// plain count.
//
// A mark raises the expected F1 if its confidence is above half of that F1, so a place whose edges
// nobody agrees on may be left out. What everyone marked, or most agree on, is always proposed.

#include "core/kinds/marks/selection.h"

#include <algorithm>
#include <cmath>

#include "core/engine/large_arrays.h"
#include "core/kinds/marks/grouping.h"
#include "core/kinds/marks/matching.h"
#include "core/kinds/marks/tally.h"

namespace crowd::marks {
namespace {

// The plain count's part in each factor.
constexpr double kCountInExistence = 0.25;
constexpr double kCountInFit = 0.5;
// The share of workers on a thing who agree with the result.
constexpr double kUsualAgreement = 0.8;
constexpr double kAgreementStrength = 1.5;
// How much surer a minority's mark must be where nothing shows that the crowd overlooks things.
constexpr double kMinorityMargin = 0.25;
constexpr double kFewCandidates = 20;
// So narrow that it gives the plain median: the middle edge, or the mean of the middle two.
constexpr double kPlainMedianBand = 1e-6;

std::uint32_t count_agreeing(const MarkTable& table, std::span<const std::uint32_t> members,
                             const Mark& result) {
  return static_cast<std::uint32_t>(std::ranges::count_if(members, [&](std::uint32_t member) {
    return table.matches(table.marks.all[member], result);
  }));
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

// The least solution of: the threshold is half the expected F1 of the marks above it.
double best_threshold(std::span<const double> confidences, double things, Runtime& runtime) {
  constexpr int kSteps = 5;
  double threshold = 0;
  for (int step = 0; step < kSteps && things > 0; ++step) {
    runtime.poll(confidences.size());
    Tally right{0, things};
    for (const double confidence : confidences) {
      if (confidence > threshold) right.add(confidence, 1);
    }
    threshold = right.events / right.exposure;
  }
  return threshold;
}

}  // namespace

MajorityRule::MajorityRule(const MarkTable& table)
    : table_(table), median_(table, kPlainMedianBand) {}

void MajorityRule::propose(ItemId item, std::uint32_t candidate, std::vector<Proposal>& proposals) {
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

ModelRule::ModelRule(const MarkTable& table, Estimate& estimate, Runtime& runtime)
    : table_(table), overlooking_(overlooking_of(table, runtime)) {
  const auto pins = estimate.is_pinned ? pins_of(table, runtime) : std::vector<const Mark*>();
  Existence existence = estimate_existence(table, pins, overlooking_, runtime);
  assign_zeros(marks_, table.candidates.size(), runtime);
  confidences_.assign(marks_.size(), 1);
  estimate_labels(table, pins, existence.chances, marks_, confidences_, runtime);
  estimate_places(table, pins, existence.chances, marks_, confidences_, runtime);
  const double usual_agreement = count_agreement(existence.chances, runtime);
  const double things = set_confidences(existence.chances, usual_agreement, runtime);
  least_confidence_ = best_threshold(confidences_, things, runtime);
  estimate.weights = std::move(existence.weights);
  estimate.rounds = existence.rounds;
}

// Sets agreeing_, and returns its usual share.
double ModelRule::count_agreement(std::span<const double> existence, Runtime& runtime) {
  Tally agreement;
  agreeing_.reserve(marks_.size());
  for (std::uint32_t candidate = 0; candidate < marks_.size(); ++candidate) {
    const auto members = table_.candidates[candidate];
    runtime.poll(8 * members.size());
    agreeing_.push_back(count_agreeing(table_, members, marks_[candidate]));
    if (members.size() < 2) continue;
    agreement.add(existence[candidate] * agreeing_.back(),
                  existence[candidate] * static_cast<double>(members.size()));
  }
  return agreement.rate(kUsualAgreement, kAgreementStrength);
}

// Returns the expected number of real things.
double ModelRule::set_confidences(std::span<const double> existence, double usual_agreement,
                                  Runtime& runtime) {
  double things = 0;
  for (ItemId item = 0; item < table_.items(); ++item) {
    for (const std::uint32_t candidate : table_.candidates.of_items.of(item)) {
      runtime.poll(8);
      const double marks = table_.candidates.starts.count(candidate);
      const double there =
          std::lerp(existence[candidate], marks / table_.sheets.count(item), kCountInExistence);
      // One mark agrees with itself, which says nothing.
      const Tally others{std::max(agreeing_[candidate] - 1.0, 0.0), marks - 1};
      const double counted = others.rate(usual_agreement, kAgreementStrength);
      double& confidence = confidences_[candidate];
      confidence = there * (marks > 1 ? std::lerp(confidence, counted, kCountInFit) : counted);
      things += there;
    }
  }
  return things;
}

void ModelRule::propose(ItemId item, std::uint32_t candidate,
                        std::vector<Proposal>& proposals) const {
  const std::uint32_t people = table_.sheets.count(item);
  const auto members = table_.candidates[candidate];
  const std::uint32_t agreeing = agreeing_[candidate];
  // A small table teaches little, so the plain count decides more.
  const double doubt = kFewCandidates / (kFewCandidates + static_cast<double>(marks_.size()));
  double margin = 2 * agreeing == people ? -doubt : 0;
  if (2 * members.size() < people) margin = (kMinorityMargin * (1 - overlooking_)) + doubt;
  if (members.size() == people || 2 * agreeing > people ||
      confidences_[candidate] > least_confidence_ * (1 + margin)) {
    proposals.push_back({marks_[candidate], confidences_[candidate], agreeing, members});
  }
}

}  // namespace crowd::marks
