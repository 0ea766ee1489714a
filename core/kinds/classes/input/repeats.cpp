#include "core/kinds/classes/input/repeats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

namespace crowd {
namespace {

constexpr std::size_t kFewVotes = 12;

// Sorts, and says whether a worker has several votes.
bool sort_votes(std::span<Vote> votes) {
  if (votes.size() <= kFewVotes) {
    // Counting the smaller ones has no branch to mispredict. Equal workers collide in one place.
    std::array<Vote, kFewVotes> sorted;
    unsigned filled = 0;
    for (const Vote& vote : votes) {
      unsigned place = 0;
      for (const Vote& other : votes) place += other.worker < vote.worker ? 1 : 0;
      sorted[place] = vote;
      filled |= 1U << place;
    }
    if (filled + 1 == 1U << votes.size()) {
      std::copy_n(sorted.begin(), votes.size(), votes.begin());
      return false;
    }
  }
  std::ranges::sort(
      votes, {}, [](const Vote& vote) { return (std::uint64_t{vote.worker} << 32) | vote.label; });
  return std::ranges::adjacent_find(votes, {}, &Vote::worker) != votes.end();
}

void sort_with_times(std::span<Vote> votes, std::span<double> times) {
  std::vector<std::pair<Vote, double>> timed(votes.size());
  for (std::size_t at = 0; at < votes.size(); ++at) timed[at] = {votes[at], times[at]};
  std::ranges::sort(timed, {}, &std::pair<Vote, double>::first);
  for (std::size_t at = 0; at < votes.size(); ++at) std::tie(votes[at], times[at]) = timed[at];
}

// Writes, once each, the labels of one worker's sorted rows that come first by their count, or by
// their latest time if there are times. `out` may lie before or at the rows.
Vote* keep_best(std::span<const Vote> rows, const double* times, Vote* const out) {
  Vote* end = out;
  double best = -HUGE_VAL;
  for (std::size_t at = 0; at < rows.size();) {
    const Vote vote = rows[at];
    double merit = times != nullptr ? -HUGE_VAL : 0;
    for (; at < rows.size() && rows[at] == vote; ++at) {
      merit = times != nullptr ? std::max(merit, times[at]) : merit + 1;
    }
    if (merit > best) end = out;
    if (merit >= best) *end++ = vote;
    best = std::max(best, merit);
  }
  return end;
}

}  // namespace

RepeatReport resolve_repeats(GroupedVotes& grouped, Repeats rule, std::optional<WorkerId> anonymous,
                             Runtime& runtime) {
  RepeatReport report;
  const bool timed = !grouped.times.empty();
  Vote* const base = grouped.votes.data();
  Vote* out = base;
  const auto keep_all = [&](std::span<const Vote> rows) {
    out = out == rows.data() ? out + rows.size() : std::copy(rows.begin(), rows.end(), out);
  };
  for (ItemId item = 0; item + 1 < grouped.starts.size(); ++item) {
    const std::span votes(base + grouped.starts[item], base + grouped.starts[item + 1]);
    runtime.poll(votes.size() * std::min<std::size_t>(votes.size(), 1024));
    if (timed) sort_with_times(votes, {&grouped.times[grouped.starts[item]], votes.size()});
    grouped.starts[item] = static_cast<std::uint32_t>(out - base);
    if (!timed && !sort_votes(votes)) {
      keep_all(votes);
      continue;
    }
    for (auto first = votes.begin(); first != votes.end();) {
      const WorkerId worker = first->worker;
      const std::span rows(first, std::find_if(first, votes.end(), [&](const Vote& vote) {
                             return vote.worker != worker;
                           }));
      first += static_cast<std::ptrdiff_t>(rows.size());
      const bool repeated = rows.size() > 1 && worker != anonymous;
      if (repeated && report.extra_rows == 0) report = {0, item, worker};
      if (repeated) {
        report.extra_rows += rows.size() - 1;
        ++(std::ranges::adjacent_find(rows) != rows.end() ? report.with_equal
                                                          : report.all_different);
      }
      if (!repeated || rule == Repeats::all) {
        keep_all(rows);
        continue;
      }
      const double* const times = timed ? &grouped.times[rows.data() - base] : nullptr;
      if (timed &&
          std::any_of(times, times + rows.size(), [](double t) { return std::isnan(t); })) {
        report.met_unreadable_time = true;
      }
      out = keep_best(rows, times, out);
    }
  }
  grouped.starts.back() = static_cast<std::uint32_t>(out - base);
  grouped.votes.resize(grouped.starts.back());
  grouped.times = {};
  return report;
}

}  // namespace crowd
