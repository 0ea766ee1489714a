// Workers who nearly always agree either copy or are nearly always right, and a fit cannot tell
// which, since it takes their answer for the truth. Two further workers can. With agreements
// measured beyond chance, the square of a group's skill is
//
//   (the group's agreement with another worker)^2 / (the agreement of two other workers),
//
// and independent workers agree with one another no more than that.

#include "core/model/auto/clones.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/auto/balance.h"
#include "core/model/item_tally.h"

namespace crowd {
namespace {

constexpr std::size_t kMostCompared = 256;  // The busiest workers; others seldom meet.
constexpr std::uint32_t kFewestShared = 25;
constexpr double kLeastKappa = 0.85;         // Of two workers who may be clones.
constexpr double kMostExplainedKappa = 0.7;  // That the skill of true clones accounts for.

std::vector<WorkerId> busiest_workers(const Votes& votes) {
  const auto counts = votes.count_by_worker();
  std::vector<WorkerId> busiest;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (counts[worker] >= kFewestShared) busiest.push_back(worker);
  }
  if (busiest.size() > kMostCompared) {
    std::ranges::nth_element(busiest, busiest.begin() + kMostCompared, [&](WorkerId a, WorkerId b) {
      return std::pair(counts[b], a) < std::pair(counts[a], b);
    });
    busiest.resize(kMostCompared);
    std::ranges::sort(busiest);
  }
  return busiest;
}

// Groups the workers who are linked by pairs that nearly always agree. Empty if there are none.
std::vector<WorkerId> group_lookalikes(const Votes& votes, double chance, Runtime& runtime) {
  const std::vector<WorkerId> busiest = busiest_workers(votes);
  const std::size_t size = busiest.size();
  if (size < 2) return {};
  std::vector<WorkerId> rank(votes.workers(), kUnseenWorker);
  for (WorkerId at = 0; at < size; ++at) rank[busiest[at]] = at;

  // Per pair, the shared items and the disagreements. A crowded item is compared only now and then.
  ItemSweep sweep(votes, 2 * size * size, 32, runtime);
  const auto pairs = sweep.run([&](ItemId begin, ItemId end, double* table) {
    std::vector<Vote> present;
    for (ItemId item = begin; item < end; ++item) {
      present.clear();
      for (const auto [worker, label] : votes.on(item)) {
        if (rank[worker] == kUnseenWorker) continue;
        if (present.empty() || present.back().worker != rank[worker]) {
          present.push_back({rank[worker], label});
        }
      }
      if (item >= 1000 && item % (1 + (present.size() / 32)) != 0) continue;
      for (std::size_t second = 1; second < present.size(); ++second) {
        for (const Vote& first : std::span(present).first(second)) {
          double* const pair = table + (2 * ((present[second].worker * size) + first.worker));
          pair[0] += 1;
          pair[1] += first.label != present[second].label ? 1 : 0;
        }
      }
    }
  });

  std::vector<WorkerId> group = busiest;
  for (std::size_t second = 1; second < size; ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const auto pair = pairs.subspan(2 * ((second * size) + first), 2);
      const double most_disagreements = pair[1] + (2 * std::sqrt(pair[1])) + 3;
      if (most_disagreements > (1 - kLeastKappa) * (1 - chance) * pair[0]) continue;
      const auto [kept, dropped] = std::minmax({group[first], group[second]});
      if (kept != dropped) std::ranges::replace(group, dropped, kept);
    }
  }
  if (group == busiest) return {};
  std::vector<WorkerId> leaders(votes.workers());
  std::iota(leaders.begin(), leaders.end(), WorkerId{0});
  for (std::size_t at = 0; at < size; ++at) leaders[busiest[at]] = group[at];
  return leaders;
}

// Sums over the items that a group shares with two or more others.
struct Witnesses {
  double items = 0;
  double with_group = 0;
  double among_others = 0;
  double among_others_squared = 0;

  bool show_shared_errors() const {
    if (items < kFewestShared) return false;
    const double among = among_others / items;
    const double variance = std::max(0.0, (among_others_squared / items) - (among * among));
    const double surely_among = among - (2 * std::sqrt(variance / items));
    return std::pow(with_group / items, 2) < kMostExplainedKappa * surely_among;
  }
};

std::vector<Witnesses> hear_witnesses(const Votes& merged, double chance, Runtime& runtime) {
  const auto beyond_chance = [&](double agreement) { return (agreement - chance) / (1 - chance); };
  std::vector<Witnesses> witnesses(merged.workers());
  ItemTally tally(merged.classes());
  for (ItemId item = 0; item < merged.items(); ++item) {
    const auto others = static_cast<double>(merged.on(item).size() - 1);
    if (others > 100 || item % 1024 == 1023) runtime.poll();
    if (others < 2) continue;
    tally.count(merged, item, [](const Vote&) { return 1.0; });
    double alike = 0;
    for (const ClassId label : tally.named()) alike += tally[label] * (tally[label] - 1);
    for (const auto [worker, label] : merged.on(item)) {
      const double backers = tally[label] - 1;
      const double among = beyond_chance((alike - (2 * backers)) / (others * (others - 1)));
      Witnesses& sums = witnesses[worker];
      sums.items += 1;
      sums.with_group += beyond_chance(backers / others);
      sums.among_others += among;
      sums.among_others_squared += among * among;
    }
  }
  return witnesses;
}

// Appends the commonest labels among one group's sorted votes.
void append_commonest(std::span<const Vote> sorted, std::vector<Vote>& out) {
  const std::size_t first = out.size();
  std::ptrdiff_t most = 0;
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    if (end - run > most) {
      most = end - run;
      out.resize(first);
    }
    if (end - run == most) out.push_back(*run);
    run = end;
  }
}

}  // namespace

std::vector<WorkerId> find_clones(const Votes& votes, Runtime& runtime) {
  if (votes.items() < kFewestShared) return {};
  const std::vector<double> shares = label_shares(votes);
  const double chance = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  std::vector<WorkerId> leaders = group_lookalikes(votes, chance, runtime);
  if (leaders.empty()) return {};
  const auto witnesses = hear_witnesses(merge_clones(votes, leaders, runtime), chance, runtime);
  bool any = false;
  for (WorkerId worker = 0; worker < leaders.size(); ++worker) {
    if (!witnesses[leaders[worker]].show_shared_errors()) leaders[worker] = worker;
    any = any || leaders[worker] != worker;
  }
  if (!any) leaders.clear();
  return leaders;
}

Votes merge_clones(const Votes& votes, std::span<const WorkerId> leaders, Runtime& runtime) {
  if (leaders.empty()) return votes;
  std::vector<bool> leads(votes.workers());
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (leaders[worker] != worker) leads[leaders[worker]] = true;
  }
  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> kept;
  std::vector<Vote> renamed;
  std::vector<ClassId> gold;
  kept.reserve(votes.size());
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (votes.on(item).size() > 100 || item % 1024 == 1023) runtime.poll();
    renamed.clear();
    for (const auto [worker, label] : votes.on(item)) renamed.push_back({leaders[worker], label});
    std::ranges::sort(renamed);
    for (auto run = renamed.begin(); run != renamed.end();) {
      const auto end = std::find_if(run, renamed.end(),
                                    [&](const Vote& vote) { return vote.worker != run->worker; });
      if (leads[run->worker]) {
        append_commonest({run, end}, kept);
      } else {
        kept.insert(kept.end(), run, end);
      }
      run = end;
    }
    starts.push_back(static_cast<std::uint32_t>(kept.size()));
    if (votes.has_gold()) gold.push_back(votes.gold(item));
  }
  return Votes(std::move(starts), std::move(kept), votes.workers(), votes.classes())
      .with_gold(std::move(gold));
}

}  // namespace crowd
