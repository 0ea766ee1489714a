#include "core/kinds/comparisons/agreement.h"

#include <array>

#include "core/kinds/classes/quality/agreement.h"

namespace crowd::comparisons {
namespace {

// As classes. The first contender is the earlier in key order.
constexpr ClassId kFirstWins = 0, kSecondWins = 1, kNeitherWins = 2;

// Calls visit(item, pair, votes) with each matchup's votes, sorted.
template <class Visit>
void for_each_matchup(const Comparisons& data, Runtime& runtime, const Visit& visit) {
  struct Entry {
    ContenderId first, second;
    Vote vote;
    auto operator<=>(const Entry&) const = default;
  };
  std::vector<Entry> entries;
  std::vector<Vote> votes;
  for (ItemId item = 0; item < data.answers.items.size(); ++item) {
    entries.clear();
    for (const Verdict& verdict : data.on(item)) {
      runtime.poll(4);
      const auto [left, right] = data.pairs[verdict.pair];
      const bool first_wins = (verdict.outcome == Outcome::left) == (left < right);
      const ClassId winner = first_wins ? kFirstWins : kSecondWins;
      entries.push_back({std::min(left, right),
                         std::max(left, right),
                         {verdict.judge, verdict.outcome == Outcome::tie ? kNeitherWins : winner}});
    }
    std::ranges::sort(entries, [&](const Entry& one, const Entry& other) {
      runtime.poll(1);
      return one < other;
    });
    for (std::size_t at = 0; at < entries.size();) {
      const Pair pair{entries[at].first, entries[at].second};
      votes.clear();
      while (at < entries.size() && entries[at].first == pair.left &&
             entries[at].second == pair.right) {
        votes.push_back(entries[at++].vote);
      }
      runtime.poll(votes.size());
      visit(item, pair, std::span<const Vote>(votes));
    }
  }
}

// Among many contenders, being the first of a pair means nothing, so chance must not depend on it.
// This swaps the two wherever that brings the firsts' `lead` over the seconds nearer to 0.
void balance_sides(std::span<Vote> votes, std::int64_t& lead) {
  const std::int64_t own = std::ranges::count(votes, kFirstWins, &Vote::label) -
                           std::ranges::count(votes, kSecondWins, &Vote::label);
  const bool swaps = (own > 0) == (lead > 0);
  lead += swaps ? -own : own;
  if (!swaps) return;
  for (Vote& vote : votes) {
    if (vote.label != kNeitherWins)
      vote.label = vote.label == kFirstWins ? kSecondWins : kFirstWins;
  }
  std::ranges::sort(votes);
}

}  // namespace

std::vector<Agreement> matchup_agreement(const Comparisons& data, std::uint64_t seed,
                                         Runtime& runtime) {
  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> all;
  all.reserve(data.verdicts.size());
  std::array<std::int64_t, 2> leads{};  // Of matchups with one vote, which alpha ignores, and more.
  for_each_matchup(data, runtime, [&](ItemId, const Pair&, std::span<const Vote> votes) {
    all.insert(all.end(), votes.begin(), votes.end());
    starts.push_back(static_cast<std::uint32_t>(all.size()));
    if (data.has_two_contenders()) return;
    balance_sides(std::span(all).last(votes.size()), leads[votes.size() > 1 ? 1 : 0]);
  });
  const bool has_ties = std::ranges::count(all, kNeitherWins, &Vote::label) > 0;
  const Votes votes(std::move(starts), std::move(all), static_cast<std::uint32_t>(data.judges()),
                    has_ties ? 3 : 2);
  const auto metrics =
      measure_agreement(votes, {.seed = seed, .anonymous = data.answers.anonymous}, runtime);
  return {metrics.begin(), metrics.end()};
}

std::vector<Dispute> most_disputed(const Comparisons& data, std::size_t count, Runtime& runtime) {
  const auto dissent = [](const Dispute& dispute) {
    return std::min(dispute.record.wins, dispute.record.losses);
  };
  std::vector<Dispute> disputes;
  if (data.answers.rows.size() == 0 ||
      !data.is_prompt(static_cast<ItemId>(data.starts.size() - 2))) {
    return disputes;
  }
  for_each_matchup(data, runtime, [&](ItemId item, const Pair& pair, std::span<const Vote> votes) {
    const auto votes_for = [&](ClassId label) {
      return static_cast<std::uint32_t>(std::ranges::count(votes, label, &Vote::label));
    };
    const Dispute next{
        item, pair, {votes_for(kFirstWins), votes_for(kSecondWins), votes_for(kNeitherWins)}};
    if (dissent(next) == 0 || !data.is_prompt(item)) return;
    if (disputes.empty() || disputes.back().item != item) disputes.push_back(next);
    if (dissent(next) > dissent(disputes.back())) disputes.back() = next;
  });
  const auto kept = static_cast<std::ptrdiff_t>(std::min(count, disputes.size()));
  std::ranges::partial_sort(disputes, disputes.begin() + kept, {}, [&](const Dispute& dispute) {
    return std::pair(~dissent(dispute), dispute.item);
  });
  disputes.erase(disputes.begin() + kept, disputes.end());
  return disputes;
}

}  // namespace crowd::comparisons
