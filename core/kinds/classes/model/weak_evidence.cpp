#include "core/kinds/classes/model/weak_evidence.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/kinds/classes/model/clones.h"
#include "core/kinds/classes/model/worker_index.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::size_t kEnoughVotes = 100000;

InputProblem warning(std::string_view name, std::string example, std::string_view cause) {
  return {name, Severity::warning, 1, std::move(example),
          concat(cause, ", so the votes cannot show how often the labels are wrong; check 50 ",
                 "random items, and pass their answers as gold")};
}

}  // namespace

std::vector<ClassId> only_labels(const Votes& votes, Runtime& runtime) {
  std::vector<ClassId> labels(votes.workers(), kNoClass);
  std::vector<char> varies(votes.workers());
  std::size_t remaining = votes.workers();
  for (std::size_t at = 0; at < votes.size() && remaining > 0; ++at) {
    runtime.poll(1);
    const auto [worker, label] = votes.all()[at];
    if (varies[worker] != 0 || labels[worker] == label) continue;
    varies[worker] = labels[worker] != kNoClass ? 1 : 0;
    labels[worker] = varies[worker] != 0 ? kNoClass : label;
    remaining -= varies[worker] != 0 ? 1 : 0;
  }
  return labels;
}

Votes sample_items(const Votes& votes, std::size_t most_votes) {
  if (votes.size() <= most_votes) return votes;
  const double share = static_cast<double>(most_votes) / static_cast<double>(votes.size());
  Random random(0);
  std::vector<ItemId> items;
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (random.uniform() < share) items.push_back(item);
  }
  return votes.subset(items);
}

bool are_one_class_rules(const Votes& votes, Runtime& runtime) {
  const std::vector<ClassId> labels = only_labels(votes, runtime);
  if (std::ranges::count(labels, kNoClass) + 2 > std::ssize(labels)) return false;
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  std::vector<double> by_class(votes.classes());
  double by_rules = 0;
  double by_others = 0;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(1);
    // A few votes may be alike by luck, and speak for neither.
    if (labels[worker] == kNoClass) {
      by_others += counts[worker];
    } else if (counts[worker] >= kFewestToJudge) {
      by_rules += counts[worker];
      by_class[labels[worker]] += counts[worker];
    }
  }
  // Where nearly every item is of one class, ordinary workers give one label too: the same one.
  return by_rules > 9 * by_others && 2 * by_rules > static_cast<double>(votes.size()) &&
         std::ranges::max(by_class) < by_rules;
}

// Let g be a worker's agreement with the others beyond chance. It is the worker's skill times the
// crowd's mean skill, so kappa is mean(g), and the mean squared skill is mean(g^2) / mean(g).
ChanceAgreement measure_chance_agreement(const Votes& all_votes, Runtime& runtime) {
  const Votes votes = one_vote_per_group(sample_items(all_votes, kEnoughVotes), {}, runtime);
  double items = 0;
  double checked = 0;
  std::vector<double> totals(votes.classes());
  std::vector<double> backers(votes.size());  // Per vote, the share of the others who agree.
  std::vector<double> counts(votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const auto on_item = votes.on(item);
    for (const Vote& vote : on_item) totals[vote.label] += 1;
    if (on_item.size() == 1) continue;
    items += 1;
    checked += static_cast<double>(on_item.size());
    for (const Vote& vote : on_item) counts[vote.label] += 1;
    for (const Vote& vote : on_item) {
      backers[&vote - votes.all().data()] =
          (counts[vote.label] - 1) / static_cast<double>(on_item.size() - 1);
    }
    for (const Vote& vote : on_item) counts[vote.label] = 0;
  }
  if (items < kFewestToMeasure) return {};

  const WorkerIndex index(votes, runtime);
  double gain = 0;
  double squared_gain = 0;
  double busy_votes = 0;
  double room = 0;  // What the gain would be if all agreed.
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(1);
    const auto answers = index.of(worker);
    for (const auto& answer : answers) counts[answer.label] += 1;
    double sum = 0;
    double squares = 0;
    double size = 0;
    for (const auto [item, label] : answers) {
      const auto on_item = votes.on(item);
      if (on_item.size() == 1) continue;
      const Vote* const vote = &*std::ranges::lower_bound(on_item, worker, {}, &Vote::worker);
      const double chance =
          (totals[label] - counts[label]) / static_cast<double>(votes.size() - answers.size());
      const double beyond = backers[vote - votes.all().data()] - chance;
      sum += beyond;
      squares += beyond * beyond;
      size += 1;
      room += 1 - chance;
    }
    for (const auto& answer : answers) counts[answer.label] = 0;
    gain += sum;
    if (size < kFewestToMeasure) continue;
    // Products of different votes, since a vote's own square holds its noise.
    squared_gain += ((sum * sum) - squares) / (size - 1);
    busy_votes += size;
  }
  // With hardly any dissent, kappa is noise and there is nothing to decide.
  if (room < 0.05 * checked) return {};
  ChanceAgreement result{.kappa = gain / room, .votes_per_item = checked / items};
  result.error = 1 / std::sqrt(checked * (result.votes_per_item - 1) * (votes.classes() - 1) / 2);
  const double even = 1.0 / votes.classes();
  result.over_even = (((gain + checked - room) / checked) - even) / (1 - even);
  // Where contrary workers cancel the good ones, the root of mean(g^2) is a floor.
  result.signal =
      std::max(std::abs(result.kappa), std::sqrt(std::max(0.0, squared_gain * checked)) / room);
  if (std::abs(result.kappa) > 2 * result.error) {
    const double by_busy = std::abs(squared_gain / gain) * checked / room;
    result.signal =
        std::max(result.signal, by_busy + (std::abs(result.kappa) * (1 - busy_votes / checked)));
  }
  return result;
}

double smallness(const Votes& votes) {
  const auto counts = votes.count_by_worker();
  const auto voters = std::ranges::count_if(counts, [](std::uint32_t count) { return count > 0; });
  return ramp(static_cast<double>(voters), 20, 10);
}

double ChanceAgreement::nearness() const {
  // Spearman and Brown's: enough weak votes add up to a sure answer, if they are independent.
  const double reliability = votes_per_item * signal / (1 + ((votes_per_item - 1) * signal));
  return ramp(signal, 0.12, 0.07) * ramp(reliability, 0.7, 0.5) * ramp(over_even, 0.3, 0.2);
}

double ChanceAgreement::one_sidedness() const {
  return ramp(std::abs(kappa), 0.14, 0.08) * ramp(signal, 0.25, 0.15) *
         ramp(over_even - kappa, 0.1, 0.2) * ramp(over_even, 0.65, 0.5);
}

InputProblem one_class_rules_warning() {
  return warning("one_class_rules", "", "the voters are rules that each give one class or abstain");
}

InputProblem near_chance_warning(double kappa) {
  const std::string example = concat("kappa ", format_fixed(kappa, 2));
  return warning("near_chance", example,
                 concat("the workers agree little more than by chance (", example, ')'));
}

InputProblem related_workers_warning(double correlation) {
  const std::string example = concat("correlation ", format_fixed(correlation, 2));
  return warning("related_workers", example,
                 concat("the workers make the same errors (", example,
                        "), and similar weak ones may outvote a good one"));
}

}  // namespace crowd
