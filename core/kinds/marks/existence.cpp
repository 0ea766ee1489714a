// Whether anything is at a candidate, by EM as in Dawid and Skene 1979. Everyone who saw the item
// votes by marking or not. A candidate has one of three causes:
//
//   a real thing, which worker j marks with the chance recall_j;
//   a decoy, a false place that j marks with the chance tempted_j; there are m for each real thing;
//   stray marks, of which j makes strays_j for each real thing. Two overlap only by chance, as
//   often as marks on different items would, and then they seldom agree.
//
// Departures. A place that nobody marks gives no candidate, so the numbers of such real things and
// decoys are estimated. Rates are pulled toward the crowd's. The likelihood cannot tell a decoy
// from a thing that is hard to see, so the more the crowd overlooks, the more decoys it is given,
// each less tempting, until workers hardly ever share one.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kinds/marks/grouping.h"
#include "core/kinds/marks/matching.h"
#include "core/kinds/marks/stages.h"
#include "core/kinds/marks/tally.h"
#include "core/math/probability.h"

namespace crowd::marks {
namespace {

constexpr int kRounds = 10;
constexpr double kUsualFalseMarks = 0.1;  // Of either sort, for each real thing.
constexpr double kUsualAgreeingPairs = 0.7;
constexpr double kUsualPairs = 10;
constexpr double kMostDecoys = 8;  // That the counts alone may ask for.
// The chance to mark a decoy, as a share of the recall.
constexpr double kMostTemptation = 0.9;
constexpr double kTemptationIfOverlooking = 0.02;

// Places in Causes.
constexpr std::size_t kReal = 0;
constexpr std::size_t kDecoy = 1;
constexpr std::size_t kStray = 2;
using Causes = std::array<double, 3>;

// What a worker adds to the log-likelihood of each cause.
struct WorkerTerms {
  Causes seeing;
  Causes marking;
};

// For two marks that overlap: first if they disagree, then if they agree.
using ByAgreement = std::array<double, 2>;

// How often two marks do so that have nothing to do with each other.
ByAgreement chance_overlaps(const MarkTable& table, Runtime& runtime) {
  constexpr ItemId kItemsCompared = 2000;
  constexpr std::uint32_t kSheetsCompared = 3;
  Matcher matcher(runtime);
  ByAgreement found{};
  double pairs = 1;
  for (ItemId item = 1; item < std::min(table.items(), kItemsCompared); ++item) {
    const std::uint32_t sheets =
        std::min({table.sheets.count(item - 1), table.sheets.count(item), kSheetsCompared});
    for (std::uint32_t at = 0; at < sheets; ++at) {
      const auto one = table.marks[table.sheets.at[item - 1] + at];
      const auto other = table.marks[table.sheets.at[item] + at];
      pairs += static_cast<double>(one.size()) * static_cast<double>(other.size());
      for (const Match& pair : matcher.match(one, other, kLeastRelatedIou, false)) {
        ++found[table.matches(one[pair.first], other[pair.second]) ? 1 : 0];
      }
    }
  }
  return {found[0] / pairs, found[1] / pairs};
}

class ExistenceModel {
 public:
  ExistenceModel(const MarkTable& table, Pins pins, double overlooking, Runtime& runtime)
      : table_(table),
        candidates_(table.candidates),
        pins_(pins),
        runtime_(runtime),
        most_temptation_(std::pow(kTemptationIfOverlooking, overlooking)),
        by_chance_(chance_overlaps(table, runtime)),
        causes_(candidates_.size()),
        things_(table.items()),
        unmarked_(table.items()),
        terms_(table.workers()) {}

  Existence run() {
    start();
    for (int round = 1; round <= kRounds; ++round) {
      learn();
      for (ItemId item = 0; item < table_.items(); ++item) {
        runtime_.poll(table_.sheets.count(item));
        if (teaches(item) || round == kRounds) judge(item);
      }
    }
    Existence result{.rounds = kRounds};
    result.chances.reserve(causes_.size());
    for (const Causes& causes : causes_) result.chances.push_back(causes[kReal]);
    for (const WorkerTerms& own : terms_) {
      result.weights.push_back(own.marking[kReal] - own.marking[kDecoy]);
    }
    return result;
  }

 private:
  bool is_pinned(ItemId item) const { return !pins_.empty() && table_.has_gold(item); }
  bool teaches(ItemId item) const { return table_.sheets.count(item) > 1 || is_pinned(item); }
  // False marks grow with an item's size, but an item with no real thing has some too.
  double room(ItemId item) const { return (things_[item] + mean_things_) / 2; }

  bool pair_agrees(std::uint32_t candidate) const {
    const auto members = candidates_[candidate];
    return table_.matches(table_.marks.all[members[0]], table_.marks.all[members[1]]);
  }
  // How much likelier such a pair is by chance than from a common cause, as a logarithm.
  double log_coincidence(ItemId item, std::uint32_t candidate) const {
    const double ratio = pair_agrees(candidate) ? by_chance_[1] / agreeing_pairs_
                                                : by_chance_[0] / (1 - agreeing_pairs_);
    return std::log(ratio * room(item));
  }

  template <class Visit>
  void for_teaching_items(const Visit& visit) {
    for (ItemId item = 0; item < table_.items(); ++item) {
      runtime_.poll(4 * table_.sheets.count(item));
      if (teaches(item)) visit(item);
    }
  }

  void start() {
    for_teaching_items([&](ItemId item) {
      for (const std::uint32_t candidate : candidates_.of_items.of(item)) {
        const std::uint32_t marks = candidates_.starts.count(candidate);
        double real = static_cast<double>(marks) / table_.sheets.count(item);
        if (is_pinned(item)) real = pins_[candidate] == &kNothingThere ? 0 : 1;
        const double stray = marks == 1 ? (1 - real) / 2 : 0;
        causes_[candidate] = {real, 1 - real - stray, stray};
      }
    });
  }

  // Each worker's marks by cause, against the real things that they saw. Also counts the things.
  std::array<std::vector<Tally>, 3> count_marks() {
    std::array<std::vector<Tally>, 3> counts;
    counts.fill(std::vector<Tally>(table_.workers()));
    Tally things;
    Tally pairs;
    marked_decoys_ = 0;
    for_teaching_items([&](ItemId item) {
      things_[item] = unmarked_[item];
      for (const std::uint32_t candidate : candidates_.of_items.of(item)) {
        const Causes causes = causes_[candidate];
        runtime_.poll(4 * candidates_.starts.count(candidate));
        things_[item] += causes[kReal];
        marked_decoys_ += causes[kDecoy];
        if (candidates_.starts.count(candidate) == 2) {
          pairs.add(pair_agrees(candidate) ? 1 - causes[kStray] : 0, 1 - causes[kStray]);
        }
        for (const WorkerId worker : table_.workers_of(candidate)) {
          for (const auto cause : {kReal, kDecoy, kStray})
            counts[cause][worker].events += causes[cause];
        }
      }
      if (is_pinned(item)) things_[item] = table_.gold.starts.count(item);
      things.add(things_[item], 1);
    });
    mean_things_ = things.rate(1, 1);
    agreeing_pairs_ = pairs.rate(kUsualAgreeingPairs, kUsualPairs);
    for_teaching_items([&](ItemId item) {
      for (const std::uint32_t sheet : table_.sheets.of(item)) {
        const WorkerId worker = table_.sheet_workers[sheet];
        counts[kReal][worker].exposure += things_[item];
        counts[kDecoy][worker].exposure += room(item);
        counts[kStray][worker].exposure += room(item);
      }
    });
    return counts;
  }

  void learn() {
    const auto counts = count_marks();
    const WorkerRates recall(counts[kReal], kUsualRecall, kNearlySure);
    const WorkerRates at_decoys(counts[kDecoy], kUsualFalseMarks);
    const WorkerRates strays(counts[kStray], kUsualFalseMarks);
    const auto temptation = [&](WorkerId worker) {
      return std::min(at_decoys.workers[worker] / decoys_,
                      kMostTemptation * recall.workers[worker]);
    };
    Tally decoys{marked_decoys_, 0};
    for_teaching_items([&](ItemId item) {
      double by_nobody = 1;
      for (const auto sheet : table_.sheets.of(item)) {
        by_nobody *= 1 - temptation(table_.sheet_workers[sheet]);
      }
      decoys.exposure += (1 - by_nobody) * room(item);
    });
    decoys_ = std::max(std::min(decoys.rate(1, 2), kMostDecoys),
                       at_decoys.crowd / (most_temptation_ * recall.crowd));
    for (WorkerId worker = 0; worker < terms_.size(); ++worker) {
      runtime_.poll(64);
      const double missing = std::log1p(-recall.workers[worker]);
      const double resisting = std::log1p(-temptation(worker));
      terms_[worker] = {
          {missing, resisting, 0},
          {std::log(recall.workers[worker]) - missing, std::log(temptation(worker)) - resisting,
           std::log(strays.workers[worker])}};
    }
  }

  void judge(ItemId item) {
    Causes by_nobody{0, std::log(decoys_), 0};
    for (const std::uint32_t sheet : table_.sheets.of(item)) {
      const Causes& own = terms_[table_.sheet_workers[sheet]].seeing;
      for (const std::size_t cause : {kReal, kDecoy}) by_nobody[cause] += own[cause];
    }
    double marked = 0;
    for (const std::uint32_t candidate : candidates_.of_items.of(item)) {
      const auto workers = table_.workers_of(candidate);
      runtime_.poll(32 + (4 * workers.size()));
      Causes& causes = causes_[candidate] = by_nobody;
      for (const WorkerId worker : workers) {
        for (const auto cause : {kReal, kDecoy, kStray})
          causes[cause] += terms_[worker].marking[cause];
      }
      if (workers.size() == 2) causes[kStray] += log_coincidence(item, candidate);
      if (workers.size() > 2) causes[kStray] = -HUGE_VAL;
      if (is_pinned(item) && pins_[candidate] == &kNothingThere) {
        causes[kReal] = -HUGE_VAL;
      } else if (is_pinned(item)) {
        causes[kDecoy] = causes[kStray] = -HUGE_VAL;
      }
      softmax(causes);
      marked += causes[kReal];
    }
    if (marked > 0) unmarked_[item] = marked * std::min(1 / std::expm1(-by_nobody[kReal]), 1.0);
  }

  const MarkTable& table_;
  const Candidates& candidates_;
  Pins pins_;
  Runtime& runtime_;
  double most_temptation_;  // Of the crowd as a whole.
  ByAgreement by_chance_;
  double agreeing_pairs_ = 0;  // The share among those with a common cause.
  std::vector<Causes> causes_;
  std::vector<double> things_, unmarked_;  // By item: the real ones, and those that all missed.
  std::vector<WorkerTerms> terms_;
  double mean_things_ = 0;
  double marked_decoys_ = 0;
  double decoys_ = 1;  // m.
};

}  // namespace

Existence estimate_existence(const MarkTable& table, Pins pins, double overlooking,
                             Runtime& runtime) {
  return ExistenceModel(table, pins, overlooking, runtime).run();
}

}  // namespace crowd::marks
