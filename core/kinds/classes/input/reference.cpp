#include "core/kinds/classes/input/reference.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/text.h"
#include "core/kinds/classes/input/alignment.h"
#include "core/kinds/classes/model/statements.h"

namespace crowd {
namespace {

NameIndex reference_names(const ReadingRules& rules) {
  NameIndex names(rules.worker_case, "worker_case", "option reference");
  for (std::size_t at = 0; at < rules.reference.size(); ++at) names.add(rules.reference[at]);
  return names;
}

ClassId sole_class(std::span<const ClassId> classes) {
  return classes.size() == 1 ? classes.front() : kNoClass;
}

std::string some_workers(const ValueList& workers) {
  constexpr std::size_t kListed = 12;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(kListed, workers.size()); ++at) {
    names.push_back(describe(workers[at]));
  }
  return join(names);
}

}  // namespace

void add_reference(Dataset& data, const ReadingRules& rules, Runtime& runtime) {
  Votes& votes = data.votes;
  const auto reference = std::make_shared<Reference>();
  reference->is_pinned = rules.pin_gold;
  for (const std::uint32_t place : find_all(reference_names(rules), data.workers, runtime)) {
    reference->workers.push_back(place != Interner::kAbsent);
  }
  reference->decides.resize(votes.items());
  votes.set_reference(reference);
  ItemId labelled = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const std::vector<ClassId> leaders = leading_classes(votes, item);
    labelled += leaders.empty() ? 0 : 1;
    if (leaders.empty() || data.gold_of(item) != kNoClass) continue;
    reference->decides[item] = true;
    if (leaders.size() > 1) continue;
    data.gold.resize(data.items.size(), kNoClass);
    data.gold[item] = leaders.front();
  }
  // Nobody picked nearly all items, though their ties would make the gold look unlike the rest.
  if (votes.gold_sample() == GoldSample::unknown && labelled >= 0.9 * votes.items()) {
    votes.set_gold_sample(GoldSample::random);
  }
}

std::optional<InputProblem> unknown_reference(std::span<const Dataset* const> groups,
                                              const ReadingRules& rules, Runtime& runtime) {
  if (rules.reference.empty()) return std::nullopt;
  const NameIndex names = reference_names(rules);
  std::vector<bool> has_voted(names.names().size());
  const Dataset* largest = nullptr;
  for (const Dataset* data : groups) {
    for (const std::uint32_t place : find_all(names, data->workers, runtime)) {
      if (place != Interner::kAbsent) has_voted[place] = true;
    }
    if (largest == nullptr || data->workers.size() > largest->workers.size()) largest = data;
  }
  const auto absent = std::ranges::find(has_voted, false);
  if (absent == has_voted.end() || largest == nullptr || largest->workers.empty()) {
    return std::nullopt;
  }
  const std::string name = describe(names.names()[absent - has_voted.begin()]);
  return InputProblem{
      "unknown_reference", Severity::error,
      static_cast<std::uint64_t>(std::ranges::count(has_voted, false)), name,
      concat("option reference names the worker ", name, ", who has no vote; correct the name or ",
             "take it out of the list. The workers include ", some_workers(largest->workers))};
}

std::vector<ClassId> leading_classes(const Votes& votes, ItemId item,
                                     std::optional<WorkerId> left_out) {
  std::vector<ClassId> labels;
  for (const auto [worker, label] : votes.on(item)) {
    if (is_reference(votes, worker) && worker != left_out) labels.push_back(label);
  }
  std::ranges::sort(labels);
  std::vector<ClassId> leaders;
  std::ptrdiff_t most = 0;
  for (auto run = labels.begin(); run != labels.end();) {
    const auto end = std::upper_bound(run, labels.end(), *run);
    if (end - run > most) leaders.clear();
    most = std::max(most, end - run);
    if (end - run == most) leaders.push_back(*run);
    run = end;
  }
  return leaders;
}

ClassId answer_for(const Votes& votes, ItemId item, WorkerId worker, ClassId gold) {
  if (!is_reference(votes, worker) || !votes.reference()->decides[item]) return gold;
  return sole_class(leading_classes(votes, item, worker));
}

VotePart select_votes(const Votes& votes, const std::function<bool(ItemId, WorkerId)>& keeps,
                      Runtime& runtime) {
  VotePart part;
  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> kept;
  std::vector<ClassId> pins;
  for (ItemId item = 0; item < votes.items(); ++item) {
    for (const Vote& vote : votes.on(item)) {
      runtime.poll(1);
      if (keeps(item, vote.worker)) kept.push_back(vote);
    }
    if (kept.size() == starts.back()) continue;
    starts.push_back(static_cast<std::uint32_t>(kept.size()));
    pins.push_back(votes.gold(item));
    part.items.push_back(item);
  }
  part.votes = votes.with_votes(std::move(starts), std::move(kept)).with_gold(std::move(pins));
  part.votes.set_reference(nullptr);
  if (const Statements* const stated = votes.statements()) {
    part.votes.set_statements(stated->select(part.items, [&](ItemId item, WorkerId worker) {
      runtime.poll(1);
      return keeps(item, worker);
    }));
  }
  return part;
}

VotePart without_reference(const Votes& votes, Runtime& runtime) {
  return select_votes(
      votes, [&](ItemId /*item*/, WorkerId worker) { return !is_reference(votes, worker); },
      runtime);
}

}  // namespace crowd
