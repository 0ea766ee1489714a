// Tags as questions for the classes' methods. A common tag gets a fit of its own, in which every
// vote says yes or no. Rare tags would each cost as much and teach little, so they share one fit.
// Its questions are their pairs, and for each pair one more that all of the item's voters denied.

#include <memory>

#include "core/kinds/classes/registry.h"
#include "core/kinds/tags/estimates.h"

namespace crowd::tags {
namespace {

constexpr ClassId kNo = 0;
constexpr ClassId kYes = 1;

// Yes-or-no questions, each put to all voters of an item.
class Questions {
 public:
  Questions(const Ticks& ticks, bool pins_gold, Runtime& runtime)
      : ticks_(ticks), pins_gold_(pins_gold), runtime_(runtime) {}

  // kNoName is a tag that nobody ticks.
  void ask(ItemId item, TagId tag) {
    runtime_.poll(16 * std::size_t{ticks_.voters(item)});
    for (const std::uint32_t vote : ticks_.votes_on(item)) {
      votes_.push_back({ticks_.workers[vote], ticks_.votes.has(vote, tag) ? kYes : kNo});
    }
    if (ticks_.answers.anonymous) {
      std::sort(votes_.begin() + static_cast<std::ptrdiff_t>(starts_.back()), votes_.end());
    }
    starts_.push_back(static_cast<std::uint32_t>(votes_.size()));
    const ClassId truth = ticks_.gold.has(item, tag) ? kYes : kNo;
    gold_.push_back(pins_gold_ && ticks_.has_gold(item) ? truth : kNoClass);
  }

  Fit fit(std::string_view method, const Options& options, TagEstimates& estimates) && {
    const auto workers = static_cast<std::uint32_t>(ticks_.answers.workers.size());
    const Votes votes(std::move(starts_), std::move(votes_), workers, 2);
    Context context = make_context(runtime_.host());
    Fit found = context.fit(method, {votes.with_gold(std::move(gold_)), options});
    estimates.iterations = std::max(estimates.iterations, found.iterations);
    estimates.converged = estimates.converged && found.converged;
    runtime_.poll();
    return found;
  }

 private:
  const Ticks& ticks_;
  bool pins_gold_;
  Runtime& runtime_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<Vote> votes_;
  std::vector<ClassId> gold_;
};

// By tag and then by item. A rare tag has none, and counts as absent where nobody ticked it.
using CommonTags = std::vector<std::vector<float>>;

// Among many tags, a common one is in at least a fiftieth of the votes, so
// that its fit costs at most fifty times its ticks.
bool is_common(const Ticks& ticks, std::size_t count, std::size_t ticked_tags) {
  constexpr std::size_t kFewTags = 50;
  return count > 0 && (ticked_tags <= kFewTags || count >= ticks.workers.size() / kFewTags);
}

void fit_rare_tags(const Ticks& ticks, std::string_view method, const Options& options,
                   bool pins_gold, const CommonTags& common, TagEstimates& estimates,
                   Runtime& runtime) {
  constexpr double kMostVotes = std::numeric_limits<std::int32_t>::max();
  std::vector<std::pair<ItemId, std::uint32_t>> asked;
  double votes = 0;
  for (ItemId item = 0; item < ticks.items(); ++item) {
    for (const std::uint32_t pair : ticks.pairs.places(item)) {
      if (!common[ticks.pairs.tags[pair]].empty()) continue;
      asked.emplace_back(item, pair);
      votes += 2.0 * ticks.voters(item);
    }
  }
  if (asked.empty()) return;
  if (votes > kMostVotes) {
    throw Error("there are too many voters and tags on an item for this method; use method=auto",
                ErrorCode::over_limit);
  }
  runtime.require_memory(24 * votes, "the rare tags as yes-or-no votes");
  Questions questions(ticks, pins_gold, runtime);
  for (const auto& [item, pair] : asked) {
    questions.ask(item, ticks.pairs.tags[pair]);
    questions.ask(item, kNoName);
  }
  const Fit fit = std::move(questions).fit(method, options, estimates);
  ItemId question = 0;
  for (const auto& [item, pair] : asked) {
    estimates.of_pair[pair] = fit.posterior.probability(question, kYes);
    question += 2;
  }
  estimates.notes.emplace_back("the rare tags share one fit");
}

}  // namespace

TagEstimates tick_shares(const Ticks& ticks, Runtime& runtime) {
  TagEstimates estimates{std::vector<double>(ticks.ticks_of_pair.size())};
  for (ItemId item = 0; item < ticks.items(); ++item) {
    runtime.poll(ticks.pairs[item].size());
    for (const std::uint32_t pair : ticks.pairs.places(item)) {
      estimates.of_pair[pair] = static_cast<double>(ticks.ticks_of_pair[pair]) / ticks.voters(item);
    }
  }
  return estimates;
}

TagEstimates fit_yes_or_no(const Ticks& ticks, std::string_view method, const Options& options,
                           bool pins_gold, Runtime& runtime) {
  TagEstimates estimates{std::vector<double>(ticks.ticks_of_pair.size())};
  std::vector<std::size_t> counts(ticks.tags.size());
  for (const TagId tag : ticks.votes.tags) ++counts[tag];
  const std::size_t ticked =
      counts.size() - static_cast<std::size_t>(std::ranges::count(counts, 0U));
  const auto common = std::make_shared<CommonTags>(counts.size());
  double bytes = 24.0 * static_cast<double>(ticks.workers.size());
  for (TagId tag = 0; tag < counts.size(); ++tag) {
    if (!is_common(ticks, counts[tag], ticked)) continue;
    runtime.require_memory(bytes += 4.0 * ticks.items(), "a fit for each tag");
    Questions questions(ticks, pins_gold, runtime);
    for (ItemId item = 0; item < ticks.items(); ++item) questions.ask(item, tag);
    const Fit fit = std::move(questions).fit(method, options, estimates);
    for (ItemId item = 0; item < ticks.items(); ++item) {
      runtime.poll(8);
      const double probability = fit.posterior.probability(item, kYes);
      (*common)[tag].push_back(static_cast<float>(probability));
      if (const auto pair = ticks.find_pair(item, tag)) estimates.of_pair[*pair] = probability;
    }
  }
  fit_rare_tags(ticks, method, options, pins_gold, *common, estimates, runtime);
  estimates.unticked = [common](ItemId item, TagId tag) -> double {
    const std::vector<float>& own = (*common)[tag];
    return own.empty() ? 0 : own[item];
  };
  return estimates;
}

}  // namespace crowd::tags
