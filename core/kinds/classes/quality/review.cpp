#include "core/kinds/classes/quality/review.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace crowd {
namespace {

constexpr std::size_t kUsualVotes = 3;

// Stable, by the first member. One call of std::sort on millions could not be interrupted.
template <class Value>
std::vector<Value> in_order(std::vector<std::pair<double, Value>> ranked, Runtime& runtime) {
  constexpr std::size_t kRun = 65536;
  constexpr auto kKey = &std::pair<double, Value>::first;
  const auto at = [&](std::size_t index) {
    return ranked.begin() + std::min(index, ranked.size());
  };
  runtime.parallel_chunks(ranked.size(), kRun, [&](std::size_t begin, std::size_t end) {
    std::ranges::stable_sort(at(begin), at(end), {}, kKey);
  });
  for (std::size_t run = kRun; run < ranked.size(); run *= 2) {
    runtime.parallel_chunks(ranked.size(), 2 * run, [&](std::size_t begin, std::size_t end) {
      std::ranges::inplace_merge(at(begin), at(begin + run), at(end), {}, kKey);
    });
  }
  runtime.poll();
  std::vector<Value> values(ranked.size());
  std::ranges::transform(ranked, values.begin(), &std::pair<double, Value>::second);
  return values;
}

// The unflagged workers who are known to beat chance, the surest first.
std::vector<WorkerId> reliable_workers(std::span<const WorkerQuality> workers, double chance,
                                       std::optional<WorkerId> anonymous, Runtime& runtime) {
  std::vector<std::pair<double, WorkerId>> ranked;
  for (WorkerId id = 0; id < workers.size(); ++id) {
    const WorkerQuality& worker = workers[id];
    if (!is_flagged(worker) && worker.accuracy_low > chance && id != anonymous) {
      ranked.emplace_back(-*worker.accuracy_low, id);
    }
  }
  return in_order(std::move(ranked), runtime);
}

// Voters are weak if their mean accuracy is a fifth of the way from the crowd's down to chance.
double weak_accuracy(std::span<const WorkerQuality> workers, double chance) {
  double right = 0;
  double votes = 0;
  for (const WorkerQuality& worker : workers) {
    right += worker.votes * worker.accuracy.value_or(chance);
    votes += worker.votes;
  }
  const double usual = right / std::max(1.0, votes);
  return usual - (std::abs(usual - chance) / 5);
}

double mean_accuracy(std::span<const Vote> votes, std::span<const WorkerQuality> workers,
                     double chance) {
  double total = 0;
  for (const Vote& vote : votes) total += workers[vote.worker].accuracy.value_or(chance);
  return total / static_cast<double>(votes.size());
}

// How much of the voters' accuracy beyond chance is behind `label`, drawn to a half if there is
// little.
double share_of_skill(std::span<const Vote> votes, ClassId label,
                      std::span<const WorkerQuality> workers, double chance) {
  double behind = 0.3;
  double total = 0.6;
  for (const Vote& vote : votes) {
    const double skill = std::max(0.02, workers[vote.worker].accuracy.value_or(chance) - chance);
    total += skill;
    if (vote.label == label) behind += skill;
  }
  return behind / total;
}

}  // namespace

std::string_view reason_name(Reason reason) {
  constexpr std::array<std::string_view, 5> kNames = {"tie", "overruled_majority", "few_votes",
                                                      "weak_voters", "low_confidence"};
  return kNames[static_cast<std::size_t>(reason)];
}

std::optional<WorkerId> anonymous_worker(const Dataset& data) {
  // NULL sorts first.
  return data.votes.workers() > 0 && data.workers[0].is_null() ? std::optional(0U) : std::nullopt;
}

ReviewQueue review_queue(const Votes& votes, std::string_view method, const Posterior& posterior,
                         const LeaveOneOut& model, std::span<const WorkerQuality> workers,
                         std::optional<WorkerId> anonymous, Runtime& runtime) {
  const double chance = 1.0 / std::max(2U, votes.classes());
  const std::vector<WorkerId> reliable = reliable_workers(workers, chance, anonymous, runtime);
  const double weak = weak_accuracy(workers, chance);
  const double usual_votes = static_cast<double>(votes.size()) / std::max(1U, votes.items());
  // The confidence of auto is calibrated, and a second opinion only breaks its ties. That of the
  // other methods is a vote share, or is close to 1 on most items.
  const double say_of_second_opinion = method == "auto" ? 1e-9 : 1;

  std::vector<std::pair<double, ReviewEntry>> ranked;
  ranked.reserve(votes.items());
  std::vector<std::uint32_t> counts(votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (votes.gold(item) != kNoClass) {
      runtime.poll(1);
      ranked.push_back({HUGE_VAL, {item, std::nullopt, std::nullopt}});
      continue;
    }
    const auto on_item = votes.on(item);
    const Verdict verdict = posterior.verdict(item);
    std::uint32_t most = 0;
    for (const Vote& vote : on_item) {
      runtime.poll(1);
      most = std::max(most, ++counts[vote.label]);
    }
    runtime.poll(128 * posterior.row(item).size());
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
    } else if (mean_accuracy(on_item, workers, chance) < weak) {
      entry.reason = Reason::weak_voters;
    }
    // A copy of a voter would add nothing either.
    const auto fresh = std::ranges::find_if(reliable, [&](WorkerId worker) {
      return !std::ranges::binary_search(model.votes().on(item), model.leader(worker), {},
                                         &Vote::worker);
    });
    if (fresh != reliable.end()) entry.ask = *fresh;

    const double second_opinion = model.posterior().probability(item, verdict.label) +
                                  (2 * share_of_skill(on_item, verdict.label, workers, chance));
    ranked.emplace_back(verdict.confidence + (say_of_second_opinion * second_opinion), entry);
  }
  return {in_order(std::move(ranked), runtime),
          reliable.empty() ? std::nullopt : std::optional(reliable.front())};
}

}  // namespace crowd
