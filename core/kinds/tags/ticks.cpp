#include "core/kinds/tags/ticks.h"

#include "core/kinds/common/overlap_problems.h"
#include "core/kinds/tags/tag_names.h"

namespace crowd::tags {
namespace {

void add_cell(const TagNames& names, NameId cell, TagSets& sets) {
  if (cell == kNoName) return;
  for (const TagId tag : names.of_cell[cell]) sets.tags.push_back(tag);
}

// Lists can make far more ticks than rows.
std::size_t count_ticks(const Answers& answers, const TagNames& names, Runtime& runtime) {
  constexpr std::uint64_t kMostTicks = std::numeric_limits<std::int32_t>::max();
  std::uint64_t count = 0;
  for (const NameId cell : answers.rows.names[0]) {
    count += cell == kNoName ? 0 : names.of_cell[cell].size();
  }
  if (count > kMostTicks) {
    throw ProblemError(
        {"too_many_votes", Severity::error, count, "",
         concat("the source is over the limit of ", kMostTicks, " ticks; filter it")},
        ErrorCode::over_limit);
  }
  runtime.require_memory((40.0 * static_cast<double>(count)) + (24.0 * answers.rows.size()),
                         "the ticks");
  return static_cast<std::size_t>(count);
}

void add_votes(const TagNames& names, ItemId item, Ticks& ticks, Runtime& runtime) {
  const AnswerRows& rows = ticks.answers.rows;
  for (const std::uint32_t row : rows.of(item)) {
    add_cell(names, rows.names[0][row], ticks.votes);
    const WorkerId worker = rows.workers[row];
    const bool goes_on = row + 1 < rows.starts[item + 1] && rows.workers[row + 1] == worker;
    if (goes_on && worker != ticks.answers.anonymous) continue;
    runtime.poll(16 * (ticks.votes.tags.size() - ticks.votes.starts.back()));
    ticks.votes.end_set();
    ticks.workers.push_back(worker);
  }
  ticks.vote_starts.push_back(static_cast<std::uint32_t>(ticks.workers.size()));
}

// `pair_of_tag` is scratch space, which holds kNoName between calls.
void add_pairs(ItemId item, Ticks& ticks, std::vector<std::uint32_t>& pair_of_tag) {
  const auto own = std::span(ticks.votes.tags).last(ticks.ticks_on(item));
  for (const TagId tag : own) {
    if (std::exchange(pair_of_tag[tag], 0) == kNoName) ticks.pairs.tags.push_back(tag);
  }
  ticks.pairs.end_set();
  ticks.ticks_of_pair.resize(ticks.pairs.tags.size());
  for (const std::uint32_t pair : ticks.pairs.places(item)) {
    pair_of_tag[ticks.pairs.tags[pair]] = pair;
  }
  for (const TagId tag : own)
    ++ticks.ticks_of_pair[ticks.pair_of_tick.emplace_back(pair_of_tag[tag])];
  for (const TagId tag : ticks.pairs[item]) pair_of_tag[tag] = kNoName;
}

void check_votes(const Ticks& ticks, bool has_lists, Answers& answers) {
  const std::size_t votes = ticks.workers.size();
  check_overlap(answers, votes);
  if (votes == 0) return;
  if (answers.anonymous && !has_lists && ticks.tags.size() > 1) {
    answers.problems.push_back(misreading(
        "anonymous_ticks", static_cast<std::uint64_t>(std::ranges::count(ticks.workers, 0U)), "",
        "each row without a worker counts as another person, who ticked only that tag; give a "
        "worker column, or put each person's tags in one cell"));
  }
  if (std::ranges::adjacent_find(ticks.votes.starts) != ticks.votes.starts.end()) return;
  answers.problems.push_back(
      {"no_empty_rows", Severity::note, 1, "",
       "no row says that a worker saw an item and ticked nothing, so anyone who did is not "
       "counted: "
       "stray ticks are kept more often, and recall and agreement read too high. If that happened, "
       "add a row with only the item and the worker",
       true});
}

}  // namespace

Ticks read_ticks(Answers& answers, const Options& options, Runtime& runtime) {
  TagNames names = name_tags(answers, options, runtime);
  Ticks ticks{answers, std::move(names.tags)};
  const std::size_t count = count_ticks(answers, names, runtime);
  ticks.votes.tags.reserve(count);
  ticks.pair_of_tick.reserve(count);
  std::vector<std::uint32_t> pair_of_tag(ticks.tags.size(), kNoName);
  for (ItemId item = 0; item < ticks.items(); ++item) {
    add_votes(names, item, ticks, runtime);
    add_pairs(item, ticks, pair_of_tag);
    if (ticks.has_gold(item)) {
      for (const std::uint32_t row : answers.gold.of(item)) {
        add_cell(names, answers.gold.names[0][row], ticks.gold);
      }
    }
    ticks.gold.end_set();
  }
  check_votes(ticks, names.has_lists, answers);
  return ticks;
}

}  // namespace crowd::tags
