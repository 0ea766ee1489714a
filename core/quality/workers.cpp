// Let q be the other voters' belief about an item, and p the class prior. A worker of skill s gives
// the true class with probability s, and otherwise answers by a habit of its own: s is 1 for a
// perfect worker, 0 for one who ignores the item and negative for one who avoids the truth. Then
//
//   E[q(answer) - p(answer)] = s |q - p|^2      and      P(right) = E[q(answer)] + s (1 - |q|^2).
//
// The first gives s by least squares. The second adds back what the others' doubt takes from the
// plain mean of q(answer), which alone is biased towards chance. The interval is Agresti and
// Coull's (1998), with a sandwich variance in place of the binomial one.

#include "core/quality/workers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/quality/overlap.h"
#include "core/quality/twins.h"

namespace crowd {
namespace {

constexpr double kZ95 = 1.959964;

// What the others make of one worker's answer to one item.
struct Review {
  WorkerId worker;
  ClassId label;
  double weight;   // 1, shared among the worker's votes on the item.
  double support;  // q(answer)
  double gain;     // q(answer) - p(answer)
  const Panel::Belief& belief;
};

// Calls visit(Review) for each vote on an item that something else speaks about.
// `tables` are the per-worker vectors that `visit` reads.
template <class Visit, class... Tables>
void for_each_review(const Votes& votes, const Panel& panel, Runtime& runtime, const Visit& visit, const Tables&... tables) {
  Panel::Hearing hearing(panel);
  std::size_t step = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (!panel.is_checked(item)) continue;
    (prefetch_workers(votes, item, tables), ...);
    hearing.open(item);
    const auto on_item = votes.on(item);
    for (auto vote = on_item.begin(); vote != on_item.end();) {
      const WorkerId worker = vote->worker;
      const auto end =
          std::find_if(vote, on_item.end(), [&](const Vote& v) { return v.worker != worker; });
      const double weight = 1 / static_cast<double>(end - vote);
      const Panel::Belief belief = hearing.without(worker);
      for (; vote != end; ++vote) {
        runtime.poll_at(step++);
        const double support = hearing.probability(belief, vote->label);
        visit(Review{worker, vote->label, weight, support, support - panel.prior()[vote->label],
                     belief});
      }
    }
  }
}

// Weighted sums over a worker's reviews.
struct alignas(64) Tally {
  double items = 0;
  double support = 0;
  double doubt = 0;  // 1 - |q|^2
  double gain = 0;
  double distance = 0;
  double chance_variance = 0;
  // The only label that can hold a majority of the answers (Boyer and Moore), and its lead.
  ClassId favourite = kNoClass;
  double lead = 0;

  void add(const Review& review) {
    items += review.weight;
    support += review.weight * review.support;
    doubt += review.weight * std::max(0.0, 1 - review.belief.purity);
    gain += review.weight * review.gain;
    distance += review.weight * review.belief.distance;
    chance_variance += review.weight * review.belief.chance_variance;
    lead += review.label == favourite ? review.weight : -review.weight;
    if (lead < 0) std::tie(favourite, lead) = std::pair(review.label, -lead);
  }
};

// What needs the tally first.
struct Spread {
  double squares = 0;  // Of each review's influence on the accuracy.
  double favourite_items = 0;
  double favourite_misses = 0;  // How many of those the others put in another class.
};

// A little of the crowd's `usual` skill is mixed in, for the worker whose items say nothing.
struct Estimate {
  static constexpr double kPull = 0.5;
  double information;
  double skill;
  double accuracy;

  Estimate(const Tally& tally, double usual)
      : information(tally.distance + kPull),
        skill((tally.gain + (kPull * usual)) / information),
        accuracy((tally.support + (skill * tally.doubt)) / tally.items) {}
};

void set_accuracy(WorkerQuality& worker, const Tally& tally, const Spread& spread,
                  const Estimate& estimate, bool only_two_voices) {
  const double accuracy = std::clamp(estimate.accuracy, 0.0, 1.0);
  // Pseudo-reviews, half of them right, which count for more as the real ones say less.
  const double added = kZ95 * kZ95;
  const double leverage = 1 + (tally.doubt / estimate.information);
  const double total = tally.items + added;
  const double centre = ((tally.items * accuracy) + (added / 2)) / total;
  const double squares = spread.squares + (tally.items * std::pow(accuracy - centre, 2)) +
                         (added * leverage * (0.25 + std::pow(centre - 0.5, 2)));
  double margin = kZ95 * std::sqrt(squares) / total;
  // When two disagree, either may be at fault every time.
  if (only_two_voices) margin = std::hypot(margin, estimate.skill * tally.doubt / tally.items);
  worker.accuracy = accuracy;
  worker.accuracy_low = std::clamp(centre - margin, 0.0, accuracy);
  worker.accuracy_high = std::clamp(centre + margin, accuracy, 1.0);
}

// A worker's answers against the others' beliefs, for a test of independence.
class CrossTable {
 public:
  explicit CrossTable(std::size_t classes)
      : classes_(classes), cells_(classes * classes), squares_(classes) {}

  void add(const Review& review) {
    for (std::size_t k = 0; k < classes_; ++k) {
      const double chance = review.belief.chances[k];
      cells_[(review.label * classes_) + k] += review.weight * chance;
      squares_[k] += review.weight * chance * chance;
    }
  }

  // Pearson's test, scaled for soft counts: is the dependence both certain and strong?
  bool is_dependent() const {
    Panel::Chances given{};
    Panel::Chances truth{};
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      given[at / classes_] += cells_[at];
      truth[at % classes_] += cells_[at];
    }
    const double total = std::accumulate(given.begin(), given.end(), 0.0);
    double pearson = 0;
    double sharpness = -1;  // classes - 1 for certain beliefs.
    double rows = 0;
    for (std::size_t k = 0; k < classes_; ++k) {
      rows += given[k] > 0 ? 1 : 0;
      if (truth[k] <= 0) continue;
      sharpness += squares_[k] / truth[k];
      for (std::size_t label = 0; label < classes_; ++label) {
        const double expected = given[label] * truth[k] / total;
        if (expected > 0)
          pearson += std::pow(cells_[(label * classes_) + k] - expected, 2) / expected;
      }
    }
    if (rows < 2 || sharpness < 1e-6 || pearson < 0.15 * total * sharpness) return false;
    // Wilson and Hilferty's normal approximation of chi-squared.
    const double variance = 2 / (9 * (rows - 1) * static_cast<double>(classes_ - 1));
    return std::cbrt(pearson / (sharpness * (rows - 1))) > 1 - variance + (3 * std::sqrt(variance));
  }

 private:
  std::size_t classes_;
  std::vector<double> cells_;  // At [given * classes + true].
  std::vector<double> squares_;
};

WorkerFlag choose_flag(const Tally& tally, const Spread& spread) {
  if (tally.items < kFewestToJudge - 1e-6) return WorkerFlag::too_new;
  const double other_answers = tally.items - spread.favourite_items;
  if (other_answers <= 0.1 * tally.items &&
      spread.favourite_misses >= std::max(3.0, 5 * other_answers)) {
    return WorkerFlag::constant;
  }
  if (tally.distance < 1e-6) return WorkerFlag::too_new;
  const double skill = tally.gain / tally.distance;
  const double luck =
      std::sqrt(tally.chance_variance) / tally.distance;  // Its standard error at 0.
  // With many votes, a skill that is certain can still be too slight to matter.
  if (skill > std::max({1.5 * luck, std::min(3 * luck, 0.15), 0.05})) return WorkerFlag::ok;
  if (skill < -std::max(2.2 * luck, 0.05)) return WorkerFlag::inverted;
  // Not shown to beat chance: random only if shown to fall short of a good worker.
  return skill + (2.5 * luck) < 0.68 ? WorkerFlag::random : WorkerFlag::too_new;
}

// A worker who swaps classes or reverses a scale can be right as often as chance.
void find_swappers(const Votes& votes, const Panel& panel, std::span<WorkerQuality> workers,
                   Runtime& runtime) {
  const std::size_t classes = votes.classes();
  if (classes < 3 || classes > Panel::kMostCandidates) return;
  constexpr std::uint32_t kNoTable = ~std::uint32_t{0};
  std::vector<std::uint32_t> table_of(workers.size(), kNoTable);
  std::vector<CrossTable> tables;
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    runtime.poll_at(worker);
    if (workers[worker].flag != WorkerFlag::random || workers[worker].votes < 3 * classes) continue;
    table_of[worker] = static_cast<std::uint32_t>(tables.size());
    tables.emplace_back(classes);
  }
  if (tables.empty()) return;
  for_each_review(votes, panel, runtime, [&](const Review& review) {
    if (table_of[review.worker] != kNoTable) tables[table_of[review.worker]].add(review);
  });
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    runtime.poll_at(worker);
    if (table_of[worker] != kNoTable && tables[table_of[worker]].is_dependent()) {
      workers[worker].flag = WorkerFlag::inverted;
    }
  }
}

}  // namespace

std::string_view flag_name(WorkerFlag flag) {
  constexpr std::array<std::string_view, 5> kNames = {"ok", "new", "random", "constant",
                                                      "inverted"};
  return kNames[static_cast<std::size_t>(flag)];
}

std::vector<WorkerQuality> assess_workers(const Votes& votes, const Fit& fit, Runtime& runtime) {
  return assess_workers(votes, convene_panel(votes, fit.posterior, runtime), runtime);
}

std::vector<WorkerQuality> assess_workers(const Votes& votes, const Panel& panel,
                                          Runtime& runtime) {
  std::vector<WorkerQuality> workers(votes.workers());
  runtime.poll();
  std::vector<Tally> tallies(workers.size());
  Tally crowd;
  for_each_review(votes, panel, runtime, [&](const Review& review) {
    tallies[review.worker].add(review);
    crowd.add(review);
  }, tallies);
  const double usual = std::clamp((crowd.gain + 0.5) / (crowd.distance + 1), 0.0, 1.0);

  std::vector<Spread> spreads(workers.size());
  for_each_review(votes, panel, runtime, [&](const Review& review) {
    const Tally& tally = tallies[review.worker];
    const Estimate estimate(tally, usual);
    const double influence =
        review.support + (estimate.skill * (1 - review.belief.purity)) - estimate.accuracy +
        (tally.doubt * (review.gain - (estimate.skill * review.belief.distance)) /
         estimate.information);
    Spread& spread = spreads[review.worker];
    spread.squares += review.weight * influence * influence;
    if (review.label != tally.favourite) return;
    spread.favourite_items += review.weight;
    spread.favourite_misses += review.weight * (1 - review.support);
  }, tallies, spreads);

  const auto voices = std::ranges::count_if(panel.votes().count_by_worker(),
                                            [](std::uint32_t count) { return count > 0; });
  runtime.poll();
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    runtime.poll_at(worker);
    workers[worker].votes = counts[worker];
    const Tally& tally = tallies[worker];
    if (tally.items == 0) continue;
    set_accuracy(workers[worker], tally, spreads[worker], Estimate(tally, usual),
                 voices == 2 && !votes.has_gold());
    workers[worker].flag = choose_flag(tally, spreads[worker]);
  }
  find_swappers(votes, panel, workers, runtime);
  return workers;
}

}  // namespace crowd
