#include "core/kinds/classes/decisions/alt_test.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kinds/classes/decisions/unpinned_fit.h"
#include "core/kinds/classes/input/reference.h"
#include "core/math/distributions.h"

namespace crowd {
namespace {

// One candidate against one person, in one part.
struct Matchup {
  std::uint32_t part = 0;
  std::uint32_t items = 0;
  std::uint32_t person_wins = 0;
  std::uint32_t candidate_wins = 0;

  // For the hypothesis that the person's lead is epsilon or more.
  double p_value(double epsilon) const {
    const double size = items;
    const double lead = (static_cast<double>(person_wins) - candidate_wins) / size;
    const double variance = (((person_wins + candidate_wins) / size) - (lead * lead)) / (size - 1);
    if (variance <= 0) return lead < epsilon ? 0 : 1;
    return student_cdf((lead - epsilon) / std::sqrt(variance), size - 1);
  }
};

// The largest p-value that Benjamini and Yekutieli's procedure rejects, or -1.
double rejection_threshold(std::vector<double> p_values, double rate) {
  double harmonic = 0;
  for (std::size_t count = 1; count <= p_values.size(); ++count) {
    harmonic += 1 / static_cast<double>(count);
  }
  std::ranges::sort(p_values);
  const double step = rate / (static_cast<double>(p_values.size()) * harmonic);
  while (!p_values.empty() && p_values.back() > step * static_cast<double>(p_values.size())) {
    p_values.pop_back();
  }
  return p_values.empty() ? -1 : p_values.back();
}

// `matchups` come part by part.
AltTestOutcome outcome_of(std::span<const Matchup> matchups, double epsilon, double level) {
  std::vector<double> p_values;
  for (const Matchup& matchup : matchups) p_values.push_back(matchup.p_value(epsilon));
  const double threshold = rejection_threshold(p_values, 1 - level);
  AltTestOutcome outcome;
  for (std::size_t begin = 0, end = 0; begin < matchups.size(); begin = end) {
    std::size_t beaten = 0;
    for (; end < matchups.size() && matchups[end].part == matchups[begin].part; ++end) {
      beaten += p_values[end] <= threshold ? 1 : 0;
    }
    outcome.beaten += beaten;
    ++outcome.parts;
    outcome.parts_passed += 2 * beaten >= end - begin ? 1 : 0;
  }
  return outcome;
}

// The votes of some people on one item, and how close other votes are to them.
class PeopleTally {
 public:
  PeopleTally(std::span<const double> numbers, ClassId classes)
      : numbers_(numbers), counts_(classes) {}

  void add(std::span<const Vote> votes, double sign) {
    for (const Vote& vote : votes) counts_[vote.label] += sign;
  }
  // The squared error to the people differs from that to their mean by a constant.
  void set_mean(double mean) { mean_ = mean; }

  double closeness(std::span<const Vote> votes) const {
    double total = 0;
    for (const Vote& vote : votes) {
      total += numbers_.empty() ? counts_[vote.label] : -std::pow(numbers_[vote.label] - mean_, 2);
    }
    return total / static_cast<double>(votes.size());
  }

 private:
  std::span<const double> numbers_;
  std::vector<double> counts_;
  double mean_ = 0;
};

class Matchups {
 public:
  Matchups(const Votes& votes, std::span<const double> numbers, Runtime& runtime)
      : votes_(votes), numbers_(numbers), runtime_(runtime), tally_(numbers, votes.classes()) {
    for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
      place_.push_back(is_reference(votes, worker) ? people_++ : candidates_++);
    }
    runtime.require_memory(static_cast<double>(sizeof(Matchup)) * people_ * candidates_,
                           "testing every worker against every reference worker");
    matchups_.resize(std::size_t{people_} * candidates_);
  }

  void add(ItemId item) {
    people_on_item_.clear();
    candidates_on_item_.clear();
    for (auto rest = votes_.on(item); !rest.empty();) {
      const WorkerId worker = rest.front().worker;
      std::size_t count = 1;
      while (count < rest.size() && rest[count].worker == worker) ++count;
      (is_reference(votes_, worker) ? people_on_item_ : candidates_on_item_)
          .push_back(rest.first(count));
      rest = rest.subspan(count);
    }
    runtime_.poll(votes_.on(item).size());
    if (people_on_item_.size() < 2) return;
    for (const auto person : people_on_item_) tally_.add(person, 1);
    for (const auto person : people_on_item_) compare_with(person);
    for (const auto person : people_on_item_) tally_.add(person, -1);
  }

  // Calls visit(candidate's place, matchup) for the matchups since the last call.
  template <class Visit>
  void take(const Visit& visit) {
    for (const std::size_t at : begun_) {
      runtime_.poll(1);
      visit(at / people_, std::exchange(matchups_[at], {}));
    }
    begun_.clear();
  }

 private:
  using OwnVotes = std::span<const Vote>;

  double mean_without(OwnVotes left_out) const {
    double total = 0;
    double count = 0;
    for (const OwnVotes person : people_on_item_) {
      if (person.data() == left_out.data()) continue;
      for (const Vote& vote : person) total += numbers_[vote.label];
      count += static_cast<double>(person.size());
    }
    return total / count;
  }

  void compare_with(OwnVotes person) {
    runtime_.poll(people_on_item_.size() + candidates_on_item_.size());
    tally_.add(person, -1);
    if (!numbers_.empty()) tally_.set_mean(mean_without(person));
    const double own = tally_.closeness(person);
    for (const OwnVotes candidate : candidates_on_item_) {
      const std::size_t at =
          (std::size_t{place_[candidate.front().worker]} * people_) + place_[person.front().worker];
      Matchup& matchup = matchups_[at];
      if (matchup.items++ == 0) begun_.push_back(at);
      const double rival = tally_.closeness(candidate);
      if (std::abs(own - rival) <= 1e-9 * std::abs(own)) continue;
      ++(own > rival ? matchup.person_wins : matchup.candidate_wins);
    }
    tally_.add(person, 1);
  }

  const Votes& votes_;
  std::span<const double> numbers_;
  Runtime& runtime_;
  PeopleTally tally_;
  std::uint32_t people_ = 0;
  std::uint32_t candidates_ = 0;
  std::vector<std::uint32_t> place_;  // Per worker: among the people, or among the candidates.
  std::vector<Matchup> matchups_;
  std::vector<std::size_t> begun_;
  std::vector<OwnVotes> people_on_item_;
  std::vector<OwnVotes> candidates_on_item_;
};

}  // namespace

std::vector<AltTestResult> alt_test(const Dataset& data, const AltTestRequest& request,
                                    Runtime& runtime) {
  const Votes& votes = data.votes;
  std::vector<AltTestResult> results;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (!is_reference(votes, worker)) results.emplace_back().worker = worker;
  }
  Matchups matchups(votes, request.numbers, runtime);
  std::vector<std::vector<Matchup>> counting(results.size());
  for (const Part& part : parts_of(frame_of(data), runtime)) {
    for (const ItemId item : part.items) {
      if (item < votes.items()) matchups.add(item);
    }
    matchups.take([&](std::size_t candidate, Matchup matchup) {
      matchup.part = data.parts ? data.parts->of_item[part.items.front()] : 0;
      if (matchup.items >= kFewestSharedItems) {
        counting[candidate].push_back(matchup);
      } else {
        ++results[candidate].skipped;
      }
    });
  }
  for (std::size_t candidate = 0; candidate < results.size(); ++candidate) {
    const std::span<const Matchup> own = counting[candidate];
    runtime.poll(1000 * own.size());
    if (own.empty()) continue;
    AltTestResult& result = results[candidate];
    result.people = own.size();
    result.outcome = outcome_of(own, request.epsilon, request.level);
    result.without_allowance = outcome_of(own, 0, request.level);
    double losses = 0;
    for (const Matchup& matchup : own)
      losses += static_cast<double>(matchup.person_wins) / matchup.items;
    result.advantage = 1 - (losses / static_cast<double>(own.size()));
  }
  return results;
}

}  // namespace crowd
