// Workers who nearly always agree either copy or are nearly always right. A fit cannot tell which,
// since it takes their answer for the truth. The other voters, the witnesses, can. If a worker were
// always right, two witnesses would give the same other answer only by chance, so the excess of
// such coincidences measures how often the worker errs. Independent workers who err that often
// cannot nearly always agree.
//
// Witnesses who are related to one another give the same excess. So a witness counts by its
// agreement with the worker, and of the two stories the one with fewer dependent workers wins.

#include "core/kinds/classes/model/clones.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/base/random.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/kinds/classes/model/worker_index.h"
#include "core/math/probability.h"
#include "core/port/cpu.h"

namespace crowd {
namespace {

// Lookalikes differ on at most a quarter as many items as the worker and others do, within these
// bounds. The upper one is a share of what strangers would differ on.
constexpr double kLeastDissentLimit = 0.02;
constexpr double kMostDissentLimit = 0.15;
// Real workers are seldom perfect, so a copy this exact is only half a worker in favour of being
// right.
constexpr double kExactDissent = 0.002;
constexpr std::uint32_t kFewestForExact = 50;
// Hard items make witnesses coincide about as much as a worker who errs this often. The more
// workers a merge would silence, the more it takes.
constexpr double kLeastErrorRate = 0.03;
// Independent workers would agree so well at most once in exp(this) pairs.
constexpr double kLeastSurprise = 8;

// What one worker shares with another.
struct Meetings {
  std::uint32_t shared = 0;
  std::uint32_t dissents = 0;
};

// Minus the log of Chernoff's bound on so few dissents, where each has the chance `expected`.
double surprise(const Meetings& meetings, double expected) {
  const double rate = static_cast<double>(meetings.dissents) / meetings.shared;
  return 3 * rate < expected ? meetings.shared * binomial_divergence(rate, expected) : 0;
}

// Examines one worker at a time. No worker may have two votes on an item.
class CloneSearch {
 public:
  CloneSearch(const Votes& votes, const WorkerIndex& index, Runtime& runtime)
      : votes_(votes),
        index_(index),
        runtime_(runtime),
        meetings_(votes.workers()),
        tally_(votes.classes()) {}

  std::vector<WorkerId> clones_of(WorkerId worker) {
    if (index_.of(worker).size() < kFewestToJudge) return {};
    const double usual_dissent = count_meetings(worker);
    // A worker who gives one label agrees with its like without copying.
    const double dissent = std::min(usual_dissent, variety(worker));
    limit_ = std::max(kLeastDissentLimit,
                      std::min(usual_dissent / 4, kMostDissentLimit * variety(worker)));
    std::vector<WorkerId> suspects;
    double for_worker = 0.5;
    double at_stake = 0.5;  // The votes that a merge would take away.
    double witnesses = 0;
    for (const WorkerId other : partners_) {
      const Meetings& met = meetings_[other];
      if (!is_lookalike(met)) {
        witnesses += 1;
        continue;
      }
      const bool is_exact =
          met.shared >= kFewestForExact && met.dissents <= kExactDissent * met.shared;
      const double weight = is_exact ? 0.5 : 1;
      for_worker += weight;
      if (surprise(met, dissent) < kLeastSurprise / 2) continue;
      suspects.push_back(other);
      at_stake += weight;
    }
    if (suspects.empty() || witnesses < 2 || for_worker >= witnesses) return {};
    const double error = error_rate(worker);
    if (error < kLeastErrorRate * std::min(at_stake, 5.0)) return {};
    std::erase_if(suspects, [&](WorkerId other) {
      const double by_count = surprise(meetings_[other], 2 * error * (1 - error));
      return by_count == 0 || by_count + (opposed_[other] * same_error_surprise()) < kLeastSurprise;
    });
    return suspects;
  }

 private:
  bool is_lookalike(const Meetings& met) const {
    return met.shared >= kFewestToJudge && met.dissents <= limit_ * met.shared;
  }
  double chance() const { return 1.0 / votes_.classes(); }
  // Of two workers who err giving the same wrong label. Errors are seldom spread evenly.
  double same_error_surprise() const { return std::log(votes_.classes() - 1.0) / 2; }

  // Returns the share of the other votes on the worker's items that differ from its own.
  double count_meetings(WorkerId worker) {
    for (const WorkerId other : partners_) meetings_[other] = {};
    partners_.clear();
    std::uint64_t all = 1;
    std::uint64_t dissents = 0;
    const auto answers = index_.of(worker);
    for (std::size_t at = 0; at < answers.size(); ++at) {
      runtime_.poll(128);
      if (at + 16 < answers.size()) prefetch_read(&votes_.starts()[answers[at + 16].item]);
      if (at + 8 < answers.size()) prefetch_read(votes_.on(answers[at + 8].item).data());
      for (const auto [other, label] : votes_.on(answers[at].item)) {
        if (other == worker) continue;
        const std::uint32_t differs = label != answers[at].label ? 1 : 0;
        if (meetings_[other].shared++ == 0) partners_.push_back(other);
        meetings_[other].dissents += differs;
        dissents += differs;
        ++all;
      }
    }
    return static_cast<double>(dissents) / static_cast<double>(all);
  }

  // The chance that two of the worker's answers differ.
  double variety(WorkerId worker) const {
    std::vector<double> counts(votes_.classes());
    double alike = 0;
    for (const auto& answer : index_.of(worker)) alike += (2 * counts[answer.label]++) + 1;
    return 1 - (alike / std::pow(index_.of(worker).size(), 2));
  }

  // The square of its agreement with the worker beyond chance, drawn towards a third.
  double witness_weight(WorkerId other) const {
    const Meetings& met = meetings_[other];
    if (met.shared == 0 || is_lookalike(met)) return 0;
    const double beyond = met.shared - (met.dissents / (1 - chance()));
    return std::pow(std::max(0.15, (beyond + 2) / (met.shared + 6)), 2);
  }

  // P(a witness's label | the worker's label) where the two differ, with the witnesses weighted.
  struct Confusion {
    std::unordered_map<std::uint64_t, double> shares;
    std::unordered_map<ClassId, double> coincidence;  // The sum of a row's squares.
    double dissent = 0;                               // Over all rows.

    static std::uint64_t cell(ClassId own, ClassId label) {
      return (std::uint64_t{own} << 32) | label;
    }
  };

  // Calls visit(item, the worker's label, the witnesses' weight) with their votes in tally_.
  template <class Visit>
  void for_each_item(WorkerId worker, const Visit& visit) {
    for (const auto [item, own] : index_.of(worker)) {
      runtime_.poll(128);
      tally_.count(votes_, item, [&](const Vote& vote) { return weights_[vote.worker]; });
      double total = 0;
      for (const ClassId label : tally_.named()) total += tally_[label];
      if (total > 0) visit(item, own, total);
    }
  }

  Confusion confusion_with(WorkerId worker) {
    Confusion confusion;
    std::unordered_map<ClassId, double> totals;
    double all = 0;
    for_each_item(worker, [&](ItemId /*item*/, ClassId own, double total) {
      totals[own] += total;
      all += total;
      confusion.dissent += total - tally_[own];
      for (const ClassId label : tally_.named()) {
        if (label == own) continue;
        double& count = confusion.shares[Confusion::cell(own, label)];
        confusion.coincidence[own] += tally_[label] * ((2 * count) + tally_[label]);
        count += tally_[label];
      }
    });
    for (auto& [cell, share] : confusion.shares) share /= totals[static_cast<ClassId>(cell >> 32)];
    for (auto& [own, squares] : confusion.coincidence) squares /= totals[own] * totals[own];
    confusion.dissent /= std::max(all, 1e-9);
    return confusion;
  }

  // How often the witnesses show the worker to err; 0 unless that is beyond doubt. Also counts, for
  // each lookalike, the items on which most witnesses agree against both.
  double error_rate(WorkerId worker) {
    weights_.resize(votes_.workers());
    opposed_.resize(votes_.workers());
    weights_[worker] = 0;
    for (const WorkerId other : partners_) {
      weights_[other] = witness_weight(other);
      opposed_[other] = 0;
    }
    Confusion confusion = confusion_with(worker);
    if (confusion.dissent == 0) return 0;
    // A witness's weight, times its dissent as a multiple of the usual.
    const auto dissenting = [&](WorkerId other) {
      const Meetings& met = meetings_[other];
      return weights_[other] * ((met.dissents / confusion.dissent) + 10) / (met.shared + 10);
    };

    // All are sums over the pairs of witnesses on an item, by the product of their weights.
    double pairs = 0;
    double covariance = 0;  // Of giving one label that is not the worker's.
    double variance = 0;    // Of that sum, if the witnesses are independent.
    for_each_item(worker, [&](ItemId item, ClassId own, double total) {
      double squares = 0;
      double fourths = 0;
      double expected = 0;
      double expected_squares = 0;
      for (const Vote& vote : votes_.on(item)) {
        const double square = weights_[vote.worker] * weights_[vote.worker];
        squares += square;
        fourths += square * square;
        expected += dissenting(vote.worker);
        expected_squares += dissenting(vote.worker) * dissenting(vote.worker);
      }
      const double here = (total * total) - squares;
      if (here < 1e-9) return;
      const double by_chance = confusion.coincidence[own];
      double coinciding = 0;
      for (const auto [other, label] : votes_.on(item)) {
        if (label == own || weights_[other] == 0) continue;
        coinciding += weights_[other] * (tally_[label] - weights_[other]);
        covariance -= 2 * weights_[other] * confusion.shares[Confusion::cell(own, label)] *
                      (expected - dissenting(other));
      }
      covariance += coinciding + (by_chance * ((expected * expected) - expected_squares));
      variance += 2 * ((squares * squares) - fourths) *
                  std::max(0.005, by_chance * std::pow(1 - std::sqrt(by_chance), 2));
      pairs += here;
      if (2 * coinciding <= here) return;
      for (const auto [other, label] : votes_.on(item)) opposed_[other] += label == own ? 1 : 0;
    });
    const double skill = std::max(0.2, 1 - (confusion.dissent / (1 - chance())));
    // Witnesses who hardly agree with the worker may be guessing, and must be plainer.
    const double least_z = std::lerp(2.5, 4.0, ramp(skill, 0.3, 0.2));
    if (pairs == 0 || covariance <= least_z * std::sqrt(std::max(variance, 0.0))) return 0;
    const double odds = covariance / (pairs * skill * skill);
    return odds / (1 + (2 * odds));
  }

  const Votes& votes_;
  const WorkerIndex& index_;
  Runtime& runtime_;
  std::vector<Meetings> meetings_;
  std::vector<WorkerId> partners_;
  double limit_ = 0;  // On a lookalike's dissent.
  std::vector<double> weights_;
  std::vector<std::uint32_t> opposed_;
  ItemTally tally_;
};

// The search costs an item the square of its votes, so it leaves out the items with thousands,
// where a clone counts for little, and takes a random share of a very large panel's.
Votes affordable_part(const Votes& votes, Runtime& runtime) {
  constexpr std::size_t kMostVoters = 2000;
  double cost = 0;
  bool has_crowded_item = false;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const std::size_t voters = votes.on(item).size();
    has_crowded_item = has_crowded_item || voters > kMostVoters;
    cost += voters > kMostVoters ? 0 : static_cast<double>(voters * voters);
  }
  const double share = (1e8 + (10 * static_cast<double>(votes.size()))) / std::max(1.0, cost);
  if (share >= 1 && !has_crowded_item) return votes;
  Random random(0);
  std::vector<ItemId> items;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (random.uniform() < share && votes.on(item).size() <= kMostVoters) items.push_back(item);
  }
  return votes.subset(items);
}

// The groups that `suspects` are found to be in. Everyone else leads itself.
std::vector<WorkerId> group_clones(const Votes& answers, std::span<const WorkerId> suspects,
                                   Runtime& runtime) {
  const WorkerIndex index(answers, runtime);
  const std::size_t tasks = std::min<std::size_t>(8, 1 + (answers.size() >> 16));
  std::vector<std::vector<std::pair<WorkerId, WorkerId>>> pairs(tasks);
  runtime.parallel_for(tasks, [&](std::size_t task) {
    CloneSearch search(answers, index, runtime);
    for (std::size_t at = task; at < suspects.size(); at += tasks) {
      const WorkerId worker = suspects[at];
      runtime.poll(128 * index.of(worker).size());
      for (const WorkerId clone : search.clones_of(worker)) pairs[task].emplace_back(worker, clone);
    }
  });
  std::vector<WorkerId> leaders(answers.workers());
  std::iota(leaders.begin(), leaders.end(), WorkerId{0});
  const auto leader_of = [&](WorkerId worker) {
    while (leaders[worker] != worker) worker = leaders[worker];
    return worker;
  };
  for (const auto& found : pairs) {
    for (const auto& [worker, clone] : found) {
      const auto [kept, joined] = std::minmax({leader_of(worker), leader_of(clone)});
      leaders[joined] = kept;
    }
  }
  for (WorkerId& leader : leaders) leader = leaders[leader];
  return leaders;
}

// A tie goes by a hash, so that no class gains from its place in the order.
ClassId commonest(std::span<const Vote> sorted, ItemId item) {
  std::pair<std::ptrdiff_t, std::uint64_t> best{0, 0};
  ClassId label = kNoClass;
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    const std::pair rank{end - run, mix_bits((std::uint64_t{item} << 32) | run->label)};
    if (rank > best) std::tie(best, label) = std::pair(rank, run->label);
    run = end;
  }
  return label;
}

bool has_repeats(const Votes& votes, Runtime& runtime) {
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const auto on_item = votes.on(item);
    if (std::ranges::adjacent_find(on_item, {}, &Vote::worker) != on_item.end()) return true;
  }
  return false;
}

}  // namespace

std::vector<WorkerId> find_clones(const Votes& votes, Runtime& runtime) {
  std::vector<WorkerId> workers(votes.workers());
  std::iota(workers.begin(), workers.end(), WorkerId{0});
  if (votes.items() < kFewestToJudge || votes.workers() < 4 || votes.classes() < 2) return workers;
  const Votes answers =
      one_vote_per_group(affordable_part(votes.with_gold({}), runtime), {}, runtime);
  std::vector<WorkerId> leaders = group_clones(answers, workers, runtime);

  // Clones are false witnesses against experts who agree. So the largest group is tested again,
  // with each smaller one as one witness.
  std::vector<std::uint32_t> sizes(leaders.size());
  for (const WorkerId leader : leaders) ++sizes[leader];
  const std::uint32_t largest = std::ranges::max(sizes);
  if (std::ranges::none_of(sizes, [&](std::uint32_t size) { return size > 1 && size < largest; })) {
    return leaders;
  }
  std::erase_if(workers, [&](WorkerId worker) { return sizes[leaders[worker]] < largest; });
  for (const WorkerId worker : workers) leaders[worker] = worker;
  const std::vector<WorkerId> again =
      group_clones(one_vote_per_group(answers, leaders, runtime), workers, runtime);
  for (WorkerId& leader : leaders) leader = again[leader];
  return leaders;
}

Votes one_vote_per_group(const Votes& votes, std::span<const WorkerId> leaders, Runtime& runtime) {
  WorkerId next = 0;
  const bool unchanged = std::ranges::all_of(leaders, [&](WorkerId v) { return v == next++; });
  if (unchanged && !has_repeats(votes, runtime)) return votes;

  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> kept;
  std::vector<Vote> spoken;
  kept.reserve(votes.size());
  for (ItemId item = 0; item < votes.items(); ++item) {
    spoken.assign(votes.on(item).begin(), votes.on(item).end());
    if (!unchanged) {
      for (Vote& vote : spoken) vote.worker = leaders[vote.worker];
      std::ranges::sort(spoken);
    }
    for (auto run = spoken.begin(); run != spoken.end();) {
      runtime.poll(1);
      const auto end = std::find_if(run, spoken.end(),
                                    [&](const Vote& vote) { return vote.worker != run->worker; });
      kept.push_back({run->worker, commonest({run, end}, item)});
      run = end;
    }
    starts.push_back(static_cast<std::uint32_t>(kept.size()));
  }
  return votes.with_votes(std::move(starts), std::move(kept));
}

}  // namespace crowd
