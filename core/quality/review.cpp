#include "core/quality/review.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace crowd {
namespace {

constexpr std::size_t kUsualVotes = 3;

struct Ranked {
  double trust;
  ReviewEntry entry;
};

// A merge sort, since one call of std::sort on millions of items could not be interrupted.
void sort_by_trust(std::vector<Ranked>& items, Runtime& runtime) {
  constexpr std::size_t kRun = 65536;
  const auto at = [&](std::size_t index) { return items.begin() + std::min(index, items.size()); };
  runtime.parallel_chunks(items.size(), kRun, [&](std::size_t begin, std::size_t end) {
    std::ranges::stable_sort(at(begin), at(end), {}, &Ranked::trust);
  });
  for (std::size_t run = kRun; run < items.size(); run *= 2) {
    runtime.parallel_chunks(items.size(), 2 * run, [&](std::size_t begin, std::size_t end) {
      std::ranges::inplace_merge(at(begin), at(begin + run), at(end), {}, &Ranked::trust);
    });
  }
}

// The unflagged workers who are known to beat chance, the surest first.
std::vector<WorkerId> reliable_workers(std::span<const WorkerQuality> workers, double chance,
                                       std::optional<WorkerId> anonymous) {
  std::vector<std::pair<double, WorkerId>> ranked;
  for (WorkerId id = 0; id < workers.size(); ++id) {
    const WorkerQuality& worker = workers[id];
    const bool unflagged = worker.flag == WorkerFlag::ok || worker.flag == WorkerFlag::too_new;
    if (unflagged && worker.accuracy_low > chance && id != anonymous) {
      ranked.emplace_back(-*worker.accuracy_low, id);
    }
  }
  std::ranges::sort(ranked);
  std::vector<WorkerId> ids(ranked.size());
  std::ranges::transform(ranked, ids.begin(), [](const auto& entry) { return entry.second; });
  return ids;
}

// The mean accuracy behind these votes, with `unknown` for a worker who has none.
double mean_accuracy(std::span<const Vote> votes, std::span<const WorkerQuality> workers,
                     double unknown) {
  double total = 0;
  for (const Vote& vote : votes) total += workers[vote.worker].accuracy.value_or(unknown);
  return total / static_cast<double>(votes.size());
}

}  // namespace

std::string_view reason_name(Reason reason) {
  constexpr std::array<std::string_view, 5> kNames = {"tie", "overruled_majority", "few_votes",
                                                      "weak_voters", "low_confidence"};
  return kNames[static_cast<std::size_t>(reason)];
}

ReviewQueue review_queue(const Votes& votes, const Posterior& posterior, const Panel& panel,
                         std::span<const WorkerQuality> workers, std::optional<WorkerId> anonymous,
                         Runtime& runtime) {
  const double chance = 1.0 / std::max(2U, votes.classes());
  const std::vector<WorkerId> reliable = reliable_workers(workers, chance, anonymous);
  const double usual_accuracy = votes.size() > 0 ? mean_accuracy(votes.all(), workers, chance) : 0;
  const double weak_accuracy = usual_accuracy - (std::abs(usual_accuracy - chance) / 5);
  const double usual_votes = static_cast<double>(votes.size()) / std::max(1U, votes.items());

  std::vector<Ranked> ranked;
  ranked.reserve(votes.items());
  std::vector<std::uint32_t> counts(votes.classes());
  Panel::Hearing hearing(panel);
  std::size_t step = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (votes.gold(item) != kNoClass) {
      ranked.push_back({HUGE_VAL, {item, std::nullopt, std::nullopt}});
      continue;
    }
    const auto on_item = votes.on(item);
    const Verdict verdict = posterior.verdict(item);
    std::uint32_t most = 0;
    for (const Vote& vote : on_item) {
      runtime.poll_at(step++);
      most = std::max(most, ++counts[vote.label]);
    }
    if (posterior.row(item).size() > 256) runtime.poll();
    const std::uint32_t agreeing = counts[verdict.label];
    for (const Vote& vote : on_item) counts[vote.label] = 0;
    const auto size = static_cast<double>(on_item.size());

    ReviewEntry entry{item, Reason::low_confidence, std::nullopt};
    if (verdict.tied) {
      entry.reason = Reason::tie;
    } else if (agreeing < most) {
      entry.reason = Reason::overruled_majority;
    } else if (on_item.size() < kUsualVotes || size <= usual_votes / 2) {
      entry.reason = Reason::few_votes;
    } else if (mean_accuracy(on_item, workers, chance) < weak_accuracy) {
      entry.reason = Reason::weak_voters;
    }
    // A copy of a voter would add nothing either.
    const auto fresh = std::ranges::find_if(reliable, [&](WorkerId worker) {
      return !std::ranges::binary_search(panel.votes().on(item), panel.voice(worker), {},
                                         &Vote::worker);
    });
    if (fresh != reliable.end()) entry.ask = *fresh;

    const double share = (agreeing + 1) / (size + 2);
    const double trust =
        (verdict.confidence + panel.posterior().probability(item, verdict.label) + share) / 3;
    ranked.push_back({trust, entry});
  }
  sort_by_trust(ranked, runtime);

  ReviewQueue queue;
  queue.entries.resize(ranked.size());
  std::ranges::transform(ranked, queue.entries.begin(), &Ranked::entry);
  if (!reliable.empty()) queue.best_worker = reliable.front();
  return queue;
}

}  // namespace crowd
