// Let q be the other voters' belief about an item, and p the class prior. A worker of skill s gives
// the true class with probability s, and otherwise answers by a habit of its own: s is 1 for a
// perfect worker, 0 for one who ignores the item and negative for one who avoids the truth. Then
//
//   E[q(answer) - p(answer)] = s |q - p|^2      and      P(right) = E[q(answer)] + s (1 - |q|^2).
//
// The first gives s by least squares. The second adds back what the others' doubt takes from the
// plain mean of q(answer), which alone is biased towards chance. The interval is Agresti and
// Coull's (1998), with a sandwich variance in place of the binomial one.

#include "core/kinds/classes/quality/workers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/kinds/classes/quality/inverted_workers.h"
#include "core/kinds/classes/quality/overlap.h"
#include "core/kinds/classes/quality/selective_workers.h"
#include "core/kinds/classes/quality/vote_checks.h"

namespace crowd {
namespace {

// Weighted sums over a worker's checked votes.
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

  void add(const CheckedVote& check) {
    items += check.weight;
    support += check.weight * check.support;
    doubt += check.weight * std::max(0.0, 1 - check.belief.purity);
    gain += check.weight * check.gain;
    distance += check.weight * check.belief.distance;
    chance_variance += check.weight * check.belief.chance_variance;
    lead += check.label == favourite ? check.weight : -check.weight;
    if (lead < 0) std::tie(favourite, lead) = std::pair(check.label, -lead);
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

// `blind` is the share of the others' doubt that could hide right answers or wrong ones alike.
void set_accuracy(WorkerQuality& worker, const Tally& tally, const Spread& spread,
                  const Estimate& estimate, double blind) {
  const double accuracy = std::clamp(estimate.accuracy, 0.0, 1.0);
  // Pseudo-votes, half of them right, which count for more as the real ones say less.
  const double added = kZ95 * kZ95;
  const double leverage = 1 + (tally.doubt / estimate.information);
  const double total = tally.items + added;
  const double centre = ((tally.items * accuracy) + (added / 2)) / total;
  const double squares = spread.squares + (tally.items * std::pow(accuracy - centre, 2)) +
                         (added * leverage * (0.25 + std::pow(centre - 0.5, 2)));
  const double margin =
      std::hypot(kZ95 * std::sqrt(squares) / total, blind * tally.doubt / tally.items);
  worker.accuracy = accuracy;
  worker.accuracy_low = std::clamp(centre - margin, 0.0, accuracy);
  worker.accuracy_high = std::clamp(centre + margin, accuracy, 1.0);
}

// A least-squares skill, and its standard error if the worker only guesses.
struct Skill {
  double value;
  double luck;

  Skill(double gain, double distance, double chance_variance)
      : value(gain / distance), luck(std::sqrt(chance_variance) / distance) {}

  // With many votes, a skill that is certain can still be too slight to matter.
  bool beats_chance(double errors, double good) const {
    return value > std::max({errors * luck, std::min(3 * luck, 0.3 * good), 0.05});
  }
  bool falls_short(double errors, double good) const { return value + (errors * luck) < good; }
};

// The skill of this crowd's good workers: a mean weighted by skill, so that guessers do not count,
// less what luck adds to it. On a hard task, a worker is not held to an easy one's standard.
double good_skill(std::span<const Tally> tallies) {
  constexpr double kHighestStandard = 0.68;
  constexpr double kLeeway = 0.1;
  double squares = 0;
  double gain = 0;
  for (const Tally& tally : tallies) {
    if (tally.items < kFewestToJudge || tally.distance < 1e-6) continue;
    squares += ((tally.gain * tally.gain) - tally.chance_variance) / tally.distance;
    gain += tally.gain;
  }
  return gain > 0 ? std::clamp((squares / gain) - kLeeway, 0.0, kHighestStandard)
                  : kHighestStandard;
}

WorkerFlag choose_flag(const Tally& tally, const Spread& spread, const LeaveOneOut& model,
                       double good) {
  if (tally.items < kFewestToJudge - 1e-6) return WorkerFlag::too_new;
  const double other_answers = tally.items - spread.favourite_items;
  if (other_answers <= 0.1 * tally.items &&
      spread.favourite_misses >= std::max(3.0, 5 * other_answers)) {
    return WorkerFlag::constant;
  }
  if (!model.is_informative(tally.distance, tally.items)) return WorkerFlag::too_new;
  const Skill skill(tally.gain, tally.distance, tally.chance_variance);
  if (skill.beats_chance(3.5, good)) return WorkerFlag::ok;
  if (skill.value < -std::max(2.5 * skill.luck, 0.05)) return WorkerFlag::inverted;
  // Where one class is common, guessing evenly shows far sooner than having no skill does.
  const double classes = model.votes().classes();
  const double chance_hits = tally.items / classes;
  const double sharpness = std::max(1e-6, tally.items - tally.doubt - chance_hits);
  const Skill over_even_guess(tally.support - chance_hits, sharpness, sharpness / classes);
  // Random means not shown to beat chance, and shown to fall short of a good worker.
  if (!over_even_guess.beats_chance(1.5, good) && over_even_guess.falls_short(2.5, good))
    return WorkerFlag::random;
  if (skill.beats_chance(1.5, good)) return WorkerFlag::ok;
  return skill.falls_short(3.2, good) ? WorkerFlag::random : WorkerFlag::too_new;
}

// Skill is measured against a worker's own habits, so one who leans to the commonest class can show
// little and still be right more often than most, and than some who pass. That is no guesser.
void clear_accurate_workers(std::span<WorkerQuality> workers, double chance) {
  std::vector<double> accuracies;
  double weakest_ok = 1;
  for (const WorkerQuality& worker : workers) {
    if (!worker.accuracy || worker.flag == WorkerFlag::too_new) continue;
    accuracies.push_back(*worker.accuracy);
    if (worker.flag == WorkerFlag::ok) weakest_ok = std::min(weakest_ok, *worker.accuracy);
  }
  if (accuracies.empty()) return;
  const auto median = accuracies.begin() + (std::ssize(accuracies) / 2);
  std::ranges::nth_element(accuracies, median);
  for (WorkerQuality& worker : workers) {
    if (worker.flag == WorkerFlag::random && worker.accuracy >= std::max(*median, weakest_ok) &&
        worker.accuracy_low > chance) {
      worker.flag = WorkerFlag::ok;
    }
  }
}

}  // namespace

std::string_view flag_name(WorkerFlag flag) {
  constexpr std::array<std::string_view, 5> kNames = {"ok", "new", "random", "constant",
                                                      "inverted"};
  return kNames[static_cast<std::size_t>(flag)];
}

std::vector<WorkerQuality> assess_workers(const Votes& votes, const LeaveOneOut& model,
                                          Runtime& runtime) {
  std::vector<WorkerQuality> workers(votes.workers());
  runtime.poll();
  std::vector<Tally> tallies(workers.size());
  Tally crowd;
  for_each_checked_vote(
      votes, model, runtime,
      [&](const CheckedVote& check) {
        tallies[check.worker].add(check);
        crowd.add(check);
      },
      tallies);
  const double usual = std::clamp((crowd.gain + 0.5) / (crowd.distance + 1), 0.0, 1.0);

  std::vector<Spread> spreads(workers.size());
  for_each_checked_vote(
      votes, model, runtime,
      [&](const CheckedVote& check) {
        const Tally& tally = tallies[check.worker];
        const Estimate estimate(tally, usual);
        const double influence =
            check.support + (estimate.skill * (1 - check.belief.purity)) - estimate.accuracy +
            (tally.doubt * (check.gain - (estimate.skill * check.belief.distance)) /
             estimate.information);
        Spread& spread = spreads[check.worker];
        spread.squares += check.weight * influence * influence;
        if (check.label != tally.favourite) return;
        spread.favourite_items += check.weight;
        spread.favourite_misses += check.weight * (1 - check.support);
      },
      tallies, spreads);

  const auto leaders = std::ranges::count_if(model.votes().count_by_worker(),
                                             [](std::uint32_t count) { return count > 0; });
  runtime.poll();
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  const double good = good_skill(tallies);
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    runtime.poll(1);
    workers[worker].votes = counts[worker];
    const Tally& tally = tallies[worker];
    if (tally.items == 0) continue;
    const Estimate estimate(tally, usual);
    // When two disagree, either may be at fault every time.
    double blind = leaders == 2 && !votes.has_gold() ? estimate.skill : 0;
    if (!model.is_informative(tally.distance, tally.items)) blind = 1;
    set_accuracy(workers[worker], tally, spreads[worker], estimate, blind);
    workers[worker].flag = choose_flag(tally, spreads[worker], model, good);
  }
  clear_accurate_workers(workers, 1.0 / votes.classes());
  std::vector<WorkerId> guessers;
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    if (workers[worker].flag == WorkerFlag::random) guessers.push_back(worker);
  }
  for (const WorkerId worker : find_inverted_workers(votes, model, guessers, runtime)) {
    workers[worker].flag = WorkerFlag::inverted;
  }
  assess_selective_workers(votes, model, workers, runtime);
  return workers;
}

}  // namespace crowd
