// A random sample resembles the other items in all that the votes show, however wrong the votes
// are. So the tests compare the pinned items with all items, and need no trust in the fit.

#include "core/kinds/classes/model/gold_sample.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/kinds/classes/model/voting.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// In standard errors. Together they take about one random sample in a hundred for picked.
constexpr double kUnusualDoubt = 3;
constexpr double kUnusualShare = 3.5;

// A number that every item has, summed over all items and over the pinned ones.
struct Sums {
  double all = 0;
  double squares = 0;
  double pinned = 0;

  void add(double value, bool is_pinned) {
    all += value;
    squares += value * value;
    pinned += is_pinned ? value : 0;
  }

  // How far the pins' sum is from that of a random sample, less `slack`, in standard errors.
  double z(double items, double pins, double slack) const {
    const double mean = all / items;
    const double variance = ((squares / items) - (mean * mean)) * pins * (1 - (pins / items));
    return (std::abs(pinned - (pins * mean)) - slack) / std::sqrt(std::max(variance, 0.0) + 1e-9);
  }
};

// Whether one worker is right on most pins, also where the labels are wrong, and opposes the labels
// about as often on the other items. The pins then show errors that run through all items.
bool a_dissenter_is_right(const Votes& votes, std::span<const ClassId> labels, double wrong,
                          Runtime& runtime) {
  struct Record {
    double votes = 0;
    double dissents = 0;
    double right = 0;
    double right_dissents = 0;
  };
  std::vector<std::array<Record, 2>> records(votes.workers());  // On other items, and on pins.
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const ClassId gold = votes.gold(item);
    for (const auto [worker, label] : votes.on(item)) {
      Record& record = records[worker][gold != kNoClass ? 1 : 0];
      record.votes += 1;
      record.dissents += label != labels[item] ? 1 : 0;
      record.right += label == gold ? 1 : 0;
      record.right_dissents += label == gold && label != labels[item] ? 1 : 0;
    }
  }
  return std::ranges::any_of(records, [&](const auto& record) {
    const auto& [others, pins] = record;
    return pins.right_dissents >= std::max(3.0, 0.7 * wrong) && pins.right >= 0.75 * pins.votes &&
           others.dissents * pins.votes >= 0.7 * pins.dissents * others.votes;
  });
}

// Of each item's place in the order of doubt. On easy votes all doubts are tiny, and only their
// order shows that the pins came from the review queue.
Sums ranks_of_doubt(const Votes& votes, const Posterior& unpinned, Runtime& runtime) {
  constexpr double kBinsPerLog = 8;
  std::vector<std::array<double, 2>> bins(300);  // All items, and the pinned ones.
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(votes.on(item).size());
    const Verdict verdict = unpinned.verdict(item);
    // Where the confidence rounds to 1, the votes against the label still give an order.
    const auto agreeing = std::ranges::count(votes.on(item), verdict.label, &Vote::label);
    const double against =
        1 - (static_cast<double>(agreeing) / static_cast<double>(votes.on(item).size()));
    const double doubt = std::clamp(1 - verdict.confidence + (1e-9 * against), 1e-15, 1.0);
    auto& [all, pinned] = bins[static_cast<std::size_t>(kBinsPerLog * std::log(doubt / 1e-15))];
    all += 1;
    pinned += votes.gold(item) != kNoClass ? 1 : 0;
  }
  Sums ranks;
  double below = 0;
  for (const auto& [all, pinned] : bins) {
    const double rank = (below + (all / 2)) / votes.items();
    ranks.all += all * rank;
    ranks.squares += all * rank * rank;
    ranks.pinned += pinned * rank;
    below += all;
  }
  return ranks;
}

}  // namespace

GoldComparison compare_gold(const Votes& votes, const Posterior& unpinned, Runtime& runtime) {
  std::vector<ClassId> labels(votes.items());
  std::vector<Sums> by_label(votes.classes());
  std::vector<double> by_answer(votes.classes());
  Sums doubt;
  Sums root_doubt;  // The root keeps a few very doubtful items from deciding the test.
  double pins = 0;
  double wrong = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const Verdict verdict = unpinned.verdict(item);
    const ClassId gold = votes.gold(item);
    labels[item] = verdict.label;
    by_label[verdict.label].add(1, gold != kNoClass);
    doubt.add(1 - verdict.confidence, gold != kNoClass);
    root_doubt.add(std::sqrt(std::max(0.0, 1 - verdict.confidence)), gold != kNoClass);
    if (gold == kNoClass) continue;
    pins += 1;
    wrong += gold != verdict.label ? 1 : 0;
    by_answer[gold] += 1;
  }
  const double items = votes.items();
  const bool declared_random = votes.gold_sample() == GoldSample::random;
  const bool is_explained = wrong >= 3 && a_dissenter_is_right(votes, labels, wrong, runtime);
  const bool inverts = is_explained && wrong > 0.75 * pins;
  if (pins == 0 || declared_random)
    return {.is_random = declared_random, .backs_a_dissenter = inverts};

  // Even a poor crowd is no worse than chance on a random sample. Corrections are.
  double by_chance = 0;
  for (ClassId k = 0; k < votes.classes(); ++k) by_chance += by_label[k].pinned * by_answer[k];
  by_chance /= pins;
  const double below_chance =
      (by_chance - (pins - wrong)) / std::sqrt(0.25 + (by_chance * (1 - (by_chance / pins))));
  const double doubt_z = root_doubt.z(items, pins, 0.05);
  const bool is_doubtful = doubt_z > 0 && root_doubt.pinned * items > root_doubt.all * pins;
  const bool corrects =
      !is_explained &&
      (wrong >= 0.9 * pins ||
       (below_chance > 1 && below_chance + (is_doubtful ? doubt_z : 0) > kUnusualDoubt));
  const bool favours_a_class = std::ranges::any_of(
      by_label, [&](const Sums& sums) { return sums.z(items, pins, 1) > kUnusualShare; });
  const bool has_one_class = std::ranges::max(by_answer) == pins;
  const double share =
      by_label[std::ranges::max_element(by_answer) - by_answer.begin()].all / items;
  const bool is_extreme =
      ranks_of_doubt(votes, unpinned, runtime).z(items, pins, 0) > kUnusualShare;
  const bool is_unusual = doubt_z > kUnusualDoubt + (is_doubtful ? 0 : 0.5) || corrects ||
                          favours_a_class || is_extreme;
  const bool looks_picked =
      pins < items && (is_unusual || (has_one_class && std::pow(share, pins) < 0.05));
  const bool has_one_label = std::ranges::any_of(by_label, [&](const Sums& sums) {
    return sums.pinned == pins && std::pow(sums.all / items, pins) < 0.001;
  });

  GoldComparison comparison{.is_clearly_picked = is_unusual || has_one_label,
                            .backs_a_dissenter = inverts};
  comparison.is_random = votes.gold_sample() == GoldSample::unknown && !looks_picked;
  comparison.is_biased =
      !comparison.is_random && (has_one_class || wrong > doubt.pinned + std::sqrt(doubt.pinned));
  if (const double expected = std::max(doubt.all / items, 1e-3);
      !is_explained && wrong > expected * pins) {
    comparison.corrections_evidence = pins * binomial_divergence(wrong / pins, expected);
  }
  return comparison;
}

bool gold_is_random(const Votes& votes, const Parameters& parameters, Runtime& runtime) {
  if (!votes.has_gold() || votes.classes() < 2) return false;
  if (votes.gold_sample() != GoldSample::unknown) return votes.gold_sample() == GoldSample::random;
  if (parameters.has(kRandomGoldBlock)) return parameters.shared(kRandomGoldBlock, 1).front() > 0;
  const Votes unpinned = votes.with_gold({});
  return compare_gold(votes, vote_shares(unpinned, Posterior::compact(unpinned), runtime), runtime)
      .is_random;
}

std::size_t count_pins(const Votes& votes) {
  std::size_t pins = 0;
  for (ItemId item = 0; votes.has_gold() && item < votes.items(); ++item) {
    pins += votes.gold(item) != kNoClass ? 1 : 0;
  }
  return pins;
}

}  // namespace crowd
