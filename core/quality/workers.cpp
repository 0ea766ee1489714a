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
#include "core/quality/panel.h"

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
template <class Visit>
void for_each_review(const Votes& votes, std::span<const WorkerId> voices, const Panel& panel,
                     Runtime& runtime, const Visit& visit) {
  Panel::Hearing hearing(panel);
  std::size_t step = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (!panel.is_checked(item)) continue;
    hearing.open(item);
    const auto on_item = votes.on(item);
    for (auto vote = on_item.begin(); vote != on_item.end();) {
      const WorkerId worker = vote->worker;
      const auto end =
          std::find_if(vote, on_item.end(), [&](const Vote& v) { return v.worker != worker; });
      const double weight = 1 / static_cast<double>(end - vote);
      const Panel::Belief belief = hearing.without(voices[worker]);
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
struct Tally {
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

// The estimates, with `pull` items' worth of the skill `usual` mixed in.
struct Estimate {
  double skill;
  double information;
  double accuracy;

  Estimate(const Tally& tally, double pull, double usual)
      : skill((tally.gain + (pull * usual)) / (tally.distance + pull)),
        information(tally.distance + pull),
        accuracy((tally.support + (skill * tally.doubt)) / tally.items) {}
};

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
  if (skill > std::max({1.6 * luck, std::min(3 * luck, 0.15), 0.05})) return WorkerFlag::ok;
  if (skill < -std::max(2.2 * luck, 0.05)) return WorkerFlag::inverted;
  // Not shown to beat chance: random only if shown to fall short of a middling worker.
  return skill + (1.6 * luck) < 0.52 ? WorkerFlag::random : WorkerFlag::too_new;
}

// A worker who swaps classes or reverses a scale can be right as often as chance.
void find_swappers(const Votes& votes, std::span<const WorkerId> voices, const Panel& panel,
                   std::span<WorkerQuality> workers, Runtime& runtime) {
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
  for_each_review(votes, voices, panel, runtime, [&](const Review& review) {
    if (table_of[review.worker] != kNoTable) tables[table_of[review.worker]].add(review);
  });
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    runtime.poll_at(worker);
    if (table_of[worker] != kNoTable && tables[table_of[worker]].is_dependent()) {
      workers[worker].flag = WorkerFlag::inverted;
    }
  }
}

// The search for twins is quadratic in an item's votes. Where that is dear, items have so many
// votes that a twin's counts for little.
std::vector<WorkerId> affordable_voices(const Votes& votes, Runtime& runtime) {
  double meetings = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    const auto count = static_cast<double>(votes.on(item).size());
    meetings += count * (count - 1) / 2;
  }
  if (meetings <= 2e7 + (20 * static_cast<double>(votes.size()))) {
    return find_voices(one_vote_per_voice(votes, {}, runtime), runtime);
  }
  std::vector<WorkerId> voices(votes.workers());
  std::iota(voices.begin(), voices.end(), WorkerId{0});
  return voices;
}

}  // namespace

std::string_view flag_name(WorkerFlag flag) {
  constexpr std::array<std::string_view, 5> kNames = {"ok", "new", "random", "constant",
                                                      "inverted"};
  return kNames[static_cast<std::size_t>(flag)];
}

std::vector<WorkerQuality> assess_workers(const Votes& votes, const Fit& fit, Runtime& runtime) {
  std::vector<WorkerQuality> workers(votes.workers());
  for (const Vote& vote : votes.all()) ++workers[vote.worker].votes;
  if (votes.items() == 0) return workers;
  const std::vector<WorkerId> voices = affordable_voices(votes, runtime);
  const Panel panel(one_vote_per_voice(votes, voices, runtime), fit.posterior, runtime);

  std::vector<Tally> tallies(workers.size());
  Tally crowd;
  for_each_review(votes, voices, panel, runtime, [&](const Review& review) {
    tallies[review.worker].add(review);
    crowd.add(review);
  });
  const double usual = std::clamp((crowd.gain + 0.5) / (crowd.distance + 1), 0.0, 1.0);
  constexpr double kPull = 0.5;

  std::vector<Spread> spreads(workers.size());
  for_each_review(votes, voices, panel, runtime, [&](const Review& review) {
    const Tally& tally = tallies[review.worker];
    const Estimate estimate(tally, kPull, usual);
    const double influence =
        review.support + (estimate.skill * (1 - review.belief.purity)) - estimate.accuracy +
        (tally.doubt * (review.gain - (estimate.skill * review.belief.distance)) /
         estimate.information);
    Spread& spread = spreads[review.worker];
    spread.squares += review.weight * influence * influence;
    if (review.label != tally.favourite) return;
    spread.favourite_items += review.weight;
    spread.favourite_misses += review.weight * (1 - review.support);
  });

  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    runtime.poll_at(worker);
    const Tally& tally = tallies[worker];
    if (tally.items == 0) continue;
    const Estimate estimate(tally, kPull, usual);
    const double accuracy = std::clamp(estimate.accuracy, 0.0, 1.0);
    const double added = kZ95 * kZ95;
    const double total = tally.items + added;
    const double centre = ((tally.items * accuracy) + (added / 2)) / total;
    const double leverage = 1 + (tally.doubt / estimate.information);
    const double squares = spreads[worker].squares +
                           (tally.items * std::pow(accuracy - centre, 2)) +
                           (added * leverage * (0.25 + std::pow(centre - 0.5, 2)));
    const double margin = kZ95 * std::sqrt(squares) / total;
    WorkerQuality& quality = workers[worker];
    quality.accuracy = accuracy;
    quality.accuracy_low = std::clamp(centre - margin, 0.0, accuracy);
    quality.accuracy_high = std::clamp(centre + margin, accuracy, 1.0);
    quality.flag = choose_flag(tally, spreads[worker]);
  }
  find_swappers(votes, voices, panel, workers, runtime);
  return workers;
}

}  // namespace crowd
