#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/text.h"
#include "core/kinds/classes/report/sections.h"
#include "core/report/charts.h"

namespace crowd {
namespace {

// All workers are listed up to kMostListed; of more, the flagged and the two ends of the rest.
constexpr std::size_t kMostListed = 40;
constexpr std::size_t kWorstListed = 15;
constexpr std::size_t kBestListed = 10;
// Flagged workers beyond kMostListed get a few words each, which a reader unfolds if they are many.
constexpr std::size_t kMostUnfolded = 200;
constexpr std::size_t kRoomForFlagged = 400'000;

std::string_view tone_of(const WorkerQuality& worker) {
  if (is_flagged(worker)) return "bad";
  return worker.flag == WorkerFlag::ok ? "good" : "plain";
}

Html worker_row(const ReportSubject& subject, WorkerId id, const WorkerQuality& worker) {
  Html row("<tr><td>", subject.worker_name(id), "</td><td>",
           badge(flag_name(worker.flag), tone_of(worker)), "</td><td class='n'>",
           with_commas(worker.votes), "</td><td class='n'>");
  if (!worker.accuracy)
    return row.add("–</td><td class='n extra'>–</td><td class='wide extra'></td></tr>");
  return row.add(
      percent(*worker.accuracy), "</td><td class='n plain extra'>",
      format_fixed(100 * *worker.accuracy_low, 0), "–", percent(*worker.accuracy_high),
      "</td><td class='wide extra'>",
      interval_bar(*worker.accuracy_low, *worker.accuracy, *worker.accuracy_high, tone_of(worker)),
      "</td></tr>");
}

// The lowest estimates belong mostly to workers with few votes, and the lowest upper bounds to
// those with many. Either kind alone would hide the other.
std::set<WorkerId> worst_unflagged(std::span<const WorkerQuality> workers) {
  const std::size_t count = workers.size() <= kMostListed ? kMostListed : kWorstListed;
  const std::vector<WorkerId> lowest = first_by(workers, count, [](const WorkerQuality& worker) {
    return std::tuple(is_flagged(worker), worker.accuracy.value_or(2), worker.accuracy_high);
  });
  const std::vector<WorkerId> surest = first_by(workers, count, [](const WorkerQuality& worker) {
    return std::pair(is_flagged(worker), worker.accuracy_high.value_or(2));
  });
  std::set<WorkerId> worst(lowest.begin(), lowest.end());
  worst.insert(surest.begin(), surest.end());
  std::erase_if(worst, [&](WorkerId id) { return is_flagged(workers[id]); });
  return worst;
}

Html gap_row(const Html& text) {
  return Html("<tr><td class='gap' colspan='6'>", text, "</td></tr>");
}

Html worker_rows(const ReportSubject& subject, const Findings& findings) {
  const std::vector<WorkerQuality>& workers = findings.workers;
  Html rows;
  const auto list = [&](std::vector<WorkerId> ids) {
    std::ranges::stable_sort(ids, {},
                             [&](WorkerId id) { return workers[id].accuracy.value_or(2); });
    for (const WorkerId id : ids) rows.add(worker_row(subject, id, workers[id]));
  };
  const auto flagged =
      std::span(findings.flagged).first(std::min(findings.flagged.size(), kMostListed));
  list({flagged.begin(), flagged.end()});
  if (flagged.size() < findings.flagged.size()) {
    rows.add(gap_row(Html(amount(findings.flagged.size() - flagged.size(), "more flagged worker"),
                          ": see below the table")));
  }
  const std::set<WorkerId> worst = worst_unflagged(workers);
  list({worst.begin(), worst.end()});
  std::vector<WorkerId> best = first_by(workers, kBestListed, [](const WorkerQuality& worker) {
    return std::pair(is_flagged(worker), -worker.accuracy_low.value_or(-1));
  });
  std::erase_if(best, [&](WorkerId id) { return is_flagged(workers[id]) || worst.contains(id); });
  const std::size_t cut = workers.size() - findings.flagged.size() - worst.size() - best.size();
  if (cut > 0) {
    rows.add(gap_row(Html(amount(cut, "more worker"),
                          " left out, none flagged; <code>crowd_workers</code> lists all")));
  }
  list(best);
  return rows;
}

Html further_flagged(const ReportSubject& subject, const Findings& findings) {
  if (findings.flagged.size() <= kMostListed) return Html();
  const auto further = std::span(findings.flagged).subspan(kMostListed);
  Html entries;
  std::size_t listed = 0;
  for (; listed < further.size() && entries.markup().size() < kRoomForFlagged; ++listed) {
    const WorkerQuality& worker = findings.workers[further[listed]];
    entries.add("<li>", subject.worker_name(further[listed]), " <small>", flag_name(worker.flag),
                worker.accuracy ? ", " + percent(*worker.accuracy) : "", "</small></li>");
  }
  Html list(listed <= kMostUnfolded ? Html("<details open>") : Html("<details>"), "<summary>",
            amount(listed, "more flagged worker"), ", with their accuracy</summary><ul>", entries,
            "</ul></details>");
  if (listed == further.size()) return list;
  return list.add("<p>There was no room for the ", with_commas(further.size() - listed),
                  " most accurate of the flagged; <code>crowd_workers</code> lists all.</p>");
}

}  // namespace

Html first_names(const ReportSubject& subject, std::span<const WorkerId> workers,
                 std::size_t most) {
  Html names;
  const std::size_t named = std::min(workers.size(), most);
  for (std::size_t at = 0; at < named; ++at) {
    if (at > 0) names.add(at + 1 == workers.size() ? Html(" and ") : Html(", "));
    names.add(subject.worker_name(workers[at]));
  }
  if (named < workers.size()) names.add(" and ", with_commas(workers.size() - named), " more");
  return names;
}

Html workers_section(const ReportSubject& subject, const Findings& findings) {
  if (!subject.has_workers()) return Html();
  Html lead("Each worker's share of right votes, judged by the other votes and any pinned gold.");
  Html body(table(
      Html(
          "<th>Worker</th><th>Flag</th><th class='n'>Votes</th>"
          "<th class='n'>Accuracy</th><th class='n extra'>95% interval</th><th class='extra'><span "
          "class='scale'><span>0%</span><span>50%</span><span>100%</span></span></th>"),
      worker_rows(subject, findings)));
  body.add(further_flagged(subject, findings));
  const Html legend(
      "<p class='lead'><b>random</b>: no better than chance. <b>constant</b>: nearly always one "
      "answer, whatever the item. <b>inverted</b>: systematically wrong. <b>new</b>: too little "
      "evidence to judge. An error that most voters share looks right, so accuracy on gold is "
      "often "
      "lower.</p>");
  if (findings.workers.size() > kMostListed) {
    lead.add(" Of ", with_commas(findings.workers.size()),
             " workers, the flagged, the least accurate and the clearly best are listed.");
  }
  std::array<std::size_t, 20> bins{};
  std::size_t judged = 0;
  for (const WorkerQuality& worker : findings.workers) {
    if (worker.flag == WorkerFlag::too_new) continue;
    count_in_bin(bins, *worker.accuracy);
    ++judged;
  }
  if (judged <= kMostListed) return section("Workers", lead, body.add(legend));
  return section("Workers", lead,
                 body.add("<div class='pair beside'>", histogram(bins, "accuracy", "worker"),
                          "<div><p>The chart shows all ", with_commas(judged),
                          " workers who have enough votes to judge.</p>", legend, "</div></div>"));
}

}  // namespace crowd
