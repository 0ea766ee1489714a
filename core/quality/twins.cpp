#include "core/quality/twins.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/quality/overlap.h"

namespace crowd {
namespace {

// Twins differ on at most this share of what the crowd's pairs differ on, within these bounds.
constexpr double kTwinShareOfDissent = 0.25;
constexpr double kLeastTwinDissent = 0.02;
constexpr double kMostTwinDissent = 0.15;

// Gives each twin the voice of its closest partner with a lower id. Returns whether there is any.
bool find_twins(const Votes& votes, std::span<WorkerId> voices, Runtime& runtime) {
  // Where the search is dear, items have so many votes that a twin's counts for little.
  if (!overlaps_are_cheap(votes)) return false;
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  std::vector<double> least_dissent(votes.workers(), 1);
  double meetings = 0;
  double dissents = 0;
  for_each_overlap(votes, kFewestToJudge, runtime,
                   [&](WorkerId first, WorkerId second, std::span<const SharedItem> shared) {
                     const auto size = static_cast<double>(shared.size());
                     const double dissent = 1 - share_agreeing(shared);
                     meetings += size;
                     dissents += size * dissent;
                     // Among many pairs, some agree on a few items by luck.
                     const double doubt =
                         2 * size < std::min(counts[first], counts[second]) ? 3 / size : 0;
                     if (dissent + doubt >= least_dissent[second]) return;
                     least_dissent[second] = dissent + doubt;
                     voices[second] = first;
                   });
  const double limit = std::clamp(kTwinShareOfDissent * dissents / std::max(1.0, meetings),
                                  kLeastTwinDissent, kMostTwinDissent);
  bool found = false;
  for (WorkerId worker = 0; worker < voices.size(); ++worker) {
    const bool is_twin = least_dissent[worker] <= limit + 1e-9;
    voices[worker] = is_twin ? voices[voices[worker]] : worker;
    found = found || is_twin;
  }
  return found;
}

// Pins each item to what the twins on it say, unless it has a pin or they differ.
Votes trusting_twins(const Votes& votes, std::span<const WorkerId> voices, Runtime& runtime) {
  std::vector<bool> is_shared(voices.size());
  for (WorkerId worker = 0; worker < voices.size(); ++worker) {
    if (voices[worker] != worker) is_shared[voices[worker]] = true;
  }
  std::vector<ClassId> pins(votes.items(), kNoClass);
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll_at(item);
    bool alike = true;
    for (const auto [worker, label] : votes.on(item)) {
      if (!is_shared[voices[worker]]) continue;
      alike = alike && (pins[item] == kNoClass || pins[item] == label);
      pins[item] = label;
    }
    if (!alike || votes.gold(item) != kNoClass) pins[item] = votes.gold(item);
  }
  return votes.with_gold(std::move(pins));
}

}  // namespace

Panel convene_panel(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  const Votes answers = one_vote_per_voice(votes, {}, runtime);
  std::vector<WorkerId> voices(votes.workers());
  std::iota(voices.begin(), voices.end(), WorkerId{0});
  if (find_twins(answers, voices, runtime)) {
    // Taken at their word, do the twins leave the others agreeing too often against them?
    const Panel trusting(trusting_twins(answers, voices, runtime), voices, posterior, runtime);
    const auto shortfalls = shortfalls_of_twins(answers, trusting, runtime);
    for (WorkerId worker = 0; worker < voices.size(); ++worker) {
      runtime.poll_at(worker);
      if (voices[worker] == worker) continue;
      const Shortfall& shortfall = shortfalls.at(voices[worker]);
      if (shortfall.z(1) < 0.5 || !trusting.is_informative(shortfall.distance, shortfall.items)) {
        voices[worker] = worker;
      }
    }
  }
  return {answers, std::move(voices), posterior, runtime};
}

double Shortfall::z(double agreement) const {
  return (total - ((1 - agreement) * items / 2)) / std::sqrt(variance + 1);
}

std::map<WorkerId, Shortfall> shortfalls_of_twins(const Votes& votes, const Panel& panel,
                                                  Runtime& runtime) {
  std::map<WorkerId, Shortfall> shortfalls;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll_at(worker);
    if (panel.has_twin(worker)) shortfalls.try_emplace(panel.voice(worker));
  }
  Panel::Hearing hearing(panel);
  std::size_t step = 0;
  for (ItemId item = 0; item < votes.items() && !shortfalls.empty(); ++item) {
    runtime.poll_at(step++);
    const auto voices = panel.votes().on(item);
    if (voices.size() < 2 && votes.gold(item) == kNoClass) continue;
    bool is_open = false;
    for (const auto [voice, label] : voices) {
      runtime.poll_at(step++);
      if (!panel.has_twin(voice)) continue;
      if (!is_open) hearing.open(item, votes.gold(item));
      is_open = true;
      const Panel::Belief belief = hearing.without(voice);
      Shortfall& shortfall = shortfalls.at(voice);
      shortfall.total += belief.purity - hearing.probability(belief, label);
      shortfall.variance += belief.purity_variance;
      shortfall.distance += belief.distance;
      shortfall.items += 1;
    }
  }
  return shortfalls;
}

}  // namespace crowd
