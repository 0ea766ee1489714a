// A random sample resembles the other items in all that the votes show, however wrong the votes
// are. So the tests compare the pinned items with all items, and need no trust in the fit.

#include "core/model/gold_sample.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/model/voting.h"

namespace crowd {
namespace {

// In standard errors. Each takes about one random sample in 200 for picked.
constexpr double kUnusualDoubt = 2.8;
constexpr double kUnusualShare = 3.2;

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

// Whether one worker is right on most pins and opposes the labels on most other items too. The
// pins then show a crowd that is wrong throughout, and not a few errors.
bool a_dissenter_is_right(const Votes& votes, std::span<const ClassId> labels, double pins,
                          Runtime& runtime) {
  struct Record {
    double on_pins = 0, right = 0, votes = 0, dissents = 0;
  };
  std::vector<Record> records(votes.workers());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll_at(item);
    for (const auto [worker, label] : votes.on(item)) {
      Record& record = records[worker];
      if (votes.gold(item) == kNoClass) {
        record.votes += 1;
        record.dissents += label != labels[item] ? 1 : 0;
      } else {
        record.on_pins += 1;
        record.right += label == votes.gold(item) ? 1 : 0;
      }
    }
  }
  return std::ranges::any_of(records, [&](const Record& record) {
    return record.right >= std::max({3.0, pins / 4, 0.75 * record.on_pins}) &&
           record.dissents >= 0.7 * record.votes;
  });
}

}  // namespace

bool looks_picked(const Votes& votes, const Posterior& unpinned, Runtime& runtime) {
  std::vector<ClassId> labels(votes.items());
  std::vector<Sums> by_label(votes.classes());
  std::vector<double> by_answer(votes.classes());
  Sums doubt;
  double pins = 0;
  double wrong = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll_at(item);
    const Verdict verdict = unpinned.verdict(item);
    const ClassId gold = votes.gold(item);
    labels[item] = verdict.label;
    by_label[verdict.label].add(1, gold != kNoClass);
    // The root keeps a few very doubtful items from deciding the test.
    doubt.add(std::sqrt(std::max(0.0, 1 - verdict.confidence)), gold != kNoClass);
    if (gold == kNoClass) continue;
    pins += 1;
    wrong += gold != verdict.label ? 1 : 0;
    by_answer[gold] += 1;
  }
  const double items = votes.items();
  if (pins == 0 || pins == items) return false;
  if (doubt.z(items, pins, 0.05) > kUnusualDoubt) return true;
  const auto is_unusual = [&](const Sums& sums) { return sums.z(items, pins, 1) > kUnusualShare; };
  if (std::ranges::any_of(by_label, is_unusual)) return true;
  if (pins >= 10 && std::ranges::max(by_answer) == pins) return true;
  return wrong >= 0.9 * pins && !a_dissenter_is_right(votes, labels, pins, runtime);
}

bool gold_is_random(const Votes& votes, const Parameters& parameters, Runtime& runtime) {
  if (!votes.has_gold()) return false;
  if (votes.gold_sample() != GoldSample::unknown) return votes.gold_sample() == GoldSample::random;
  if (parameters.has(kRandomGoldBlock)) return parameters.shared(kRandomGoldBlock, 1).front() > 0;
  const Votes unpinned = votes.with_gold({});
  return !looks_picked(votes, vote_shares(unpinned, Posterior::compact(unpinned), runtime),
                       runtime);
}

}  // namespace crowd
