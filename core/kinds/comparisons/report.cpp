#include "core/kinds/comparisons/report.h"

#include <cmath>

#include "core/report/captions.h"
#include "core/report/charts.h"

namespace crowd::comparisons {
namespace {

constexpr std::size_t kMostListedContenders = 200;
constexpr std::size_t kMostListedPools = 20;
constexpr std::size_t kMostListedJudges = 30;

// Places numbers on a bar.
struct Axis {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void include(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  double share(double value) const { return most > least ? (value - least) / (most - least) : 0.5; }
  Html bar(double low, double value, double high, std::string_view tone) const {
    return Html("<td class='wide'>", interval_bar(share(low), share(value), share(high), tone),
                "</td>");
  }
};

Html axis_heading(std::string_view from, std::string_view to) {
  return Html("<th><span class='scale'><span>", from, "</span><span>", to, "</span></span></th>");
}

Html contender_tag(const Comparisons& data, ContenderId id) {
  return name_tag(display(data.names()[id]));
}

std::string rank_range(const Standing& standing) {
  if (!standing.interval) return "–";
  return standing.rank_best == standing.rank_worst
             ? concat(standing.rank_best)
             : concat(standing.rank_best, "–", standing.rank_worst);
}

Html pool_table(const Comparisons& data, std::span<const Standing> listed, bool are_log_odds) {
  const auto number = [&](double score) {
    return are_log_odds ? format_fixed(score, 2) : percent(score, 1);
  };
  const auto ends = [](const Standing& standing) {
    return standing.interval.value_or(Interval{standing.score, standing.score});
  };
  Axis axis;
  for (const Standing& standing : listed) {
    axis.include(ends(standing).low);
    axis.include(ends(standing).high);
  }
  Html rows;
  for (const Standing& standing : listed) {
    const auto [low, high] = ends(standing);
    const Record& record = data.records[standing.contender];
    rows.add("<tr><td class='n'>", standing.rank, "</td><td>",
             contender_tag(data, standing.contender), "</td><td class='n'>", number(standing.score),
             "</td>", axis.bar(low, standing.score, high, "good"), "<td class='n extra'>",
             standing.interval ? concat(number(low), " to ", number(high)) : "–",
             "</td><td class='n'>", rank_range(standing), "</td>");
    for (const std::uint32_t count : {record.wins, record.losses, record.ties}) {
      rows.add("<td class='n extra'>", with_commas(count), "</td>");
    }
    rows.add("</tr>");
  }
  return table(Html("<th class='n'>Rank</th><th>Contender</th><th class='n'>Score</th>",
                    axis_heading(number(axis.least), number(axis.most)),
                    "<th class='n extra'>Interval</th><th class='n'>Ranks</th>"
                    "<th class='n extra'>Wins</th><th class='n extra'>Losses</th>"
                    "<th class='n extra'>Ties</th>"),
               rows);
}

// How far the interval of the left bias is from 0; negative if it holds 0.
double proven_bias(const JudgeProfile& judge) {
  return std::max(judge.left_bias.low.value_or(0), -judge.left_bias.high.value_or(0));
}

}  // namespace

Html leaderboard_section(const Comparisons& data, std::span<const Standing> standings,
                         bool are_log_odds, double level) {
  const auto& pools = data.pools.members;
  const std::size_t listed_pools = std::min(pools.size(), kMostListedPools);
  Html tables;
  std::size_t listed = 0;
  for (std::size_t pool = 0, first = 0; pool < listed_pools; first += pools[pool++].size()) {
    const std::size_t count = std::min(pools[pool].size(), kMostListedContenders / listed_pools);
    if (pools.size() > 1) {
      tables.add("<h3>Pool ", pool + 1, " <small>", amount(pools[pool].size(), "contender"),
                 "</small></h3>");
    }
    tables.add(pool_table(data, standings.subspan(first, count), are_log_odds));
    listed += count;
  }
  Html lead("From <code>crowd_ranking</code>, with ", format_number(std::round(1e4 * level) / 100),
            "% intervals. ",
            are_log_odds ? Html("A lead of 1 in the score wins 73% of the time.")
                         : Html("The score is the share won, with a tie as half."),
            " Where two intervals overlap, the ranks allow either order.");
  if (pools.size() > 1) lead.add(" Pools never met, so their scores cannot be compared.");
  if (listed < standings.size()) {
    lead.add(" It shows ", listed, " of ", amount(standings.size(), "contender"), ".");
  }
  return section("Leaderboard", lead, tables);
}

Html side_bias_section(std::span<const JudgeProfile> judges, const ReportNames& names) {
  std::vector<const JudgeProfile*> listed;
  for (const JudgeProfile& judge : judges) {
    if (judge.left_bias.value) listed.push_back(&judge);
  }
  if (listed.empty()) return Html();
  Html lead(
      "A left bias of 1 makes the left win 73% of the time between equals. A flip is a verdict "
      "that changed when the sides were swapped.");
  const std::size_t count = std::min(listed.size(), kMostListedJudges);
  if (count < listed.size()) {
    lead.add(" The ", count, " most clearly biased of ", amount(listed.size(), "judge"), ".");
  }
  std::ranges::partial_sort(
      listed, listed.begin() + static_cast<std::ptrdiff_t>(count), {},
      [](const JudgeProfile* judge) { return std::pair(-proven_bias(*judge), judge); });
  listed.resize(count);
  Axis axis{-1, 1};
  for (const JudgeProfile* judge : listed) {
    for (const auto& end : {judge->left_bias.low, judge->left_bias.high}) {
      axis.include(end.value_or(0));
      axis.include(-end.value_or(0));
    }
  }
  Html rows;
  for (const JudgeProfile* judge : listed) {
    const Measure& bias = judge->left_bias;
    const double value = bias.value.value_or(0);
    rows.add("<tr><td>", names.worker(bias.worker), "</td>");
    for (const std::uint32_t votes : {judge->sides.wins, judge->sides.ties, judge->sides.losses}) {
      rows.add("<td class='n extra'>", percent(static_cast<double>(votes) / judge->sides.size()),
               "</td>");
    }
    // A bias for the left is drawn to the left.
    rows.add("<td class='n'>", format_fixed(value, 2), "</td>",
             axis.bar(-bias.high.value_or(0), -value, -bias.low.value_or(0),
                      proven_bias(*judge) > 0 ? "warn" : "plain"),
             "<td class='n'>");
    if (const Measure& flips = judge->flip_rate; flips.value) {
      rows.add(percent(*flips.value), " <small>of ", with_commas(flips.votes / 2), "</small>");
    } else {
      rows.add("–");
    }
    rows.add("</td></tr>");
  }
  return section("Left bias and flips", lead,
                 table(Html("<th>Judge</th><th class='n extra'>Left</th><th class='n extra'>Tie"
                            "</th><th class='n extra'>Right</th><th class='n'>Left bias</th>",
                            axis_heading("left", "right"), "<th class='n'>Flips</th>"),
                       rows));
}

Html disputes_section(const Comparisons& data, std::span<const Dispute> disputes,
                      const ReportNames& names) {
  if (disputes.empty()) return Html();
  Html rows;
  for (const auto& [item, pair, record] : disputes) {
    const Html caption = names.caption(item);
    rows.add(caption.empty() ? Html("<tr>") : Html("<tr class='captioned'>"), "<td class='key'>",
             names.item(item), "</td><td><span class='vote'>", contender_tag(data, pair.left), " ",
             with_commas(record.wins), "</span> <span class='vote'>",
             contender_tag(data, pair.right), " ", with_commas(record.losses), "</span></td>",
             number_cell("Ties", with_commas(record.ties)), "</tr>");
    if (!caption.empty()) rows.add("<tr><td class='caption' colspan='3'>", caption, "</td></tr>");
  }
  return section(
      "Disputed prompts", Html("Where the most verdicts went each way on one pair."),
      stacking_table(Html("<th>Item</th><th>Verdicts for each</th><th class='n'>Ties</th>"), rows));
}

}  // namespace crowd::comparisons
