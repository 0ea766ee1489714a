#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/kinds/classes/report/charts.h"
#include "core/kinds/classes/report/sections.h"

namespace crowd {
namespace {

// All workers are listed up to kMostListed; of more, only the two ends.
constexpr std::size_t kMostListed = 40;
constexpr std::size_t kWorstListed = 15;
constexpr std::size_t kBestListed = 10;
constexpr std::size_t kMostMappedWorkers = 7;
constexpr std::size_t kMostMappedClasses = 10;

// The first `count` workers by `key`, in its order.
template <class Key>
std::vector<WorkerId> first_by(std::span<const WorkerQuality> workers, std::size_t count,
                               const Key& key) {
  std::vector<WorkerId> ids(workers.size());
  std::iota(ids.begin(), ids.end(), WorkerId{0});
  count = std::min(count, ids.size());
  std::ranges::partial_sort(ids, ids.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](WorkerId id) { return std::pair(key(workers[id]), id); });
  ids.resize(count);
  return ids;
}

std::string_view tone_of(const WorkerQuality& worker) {
  if (is_flagged(worker)) return "bad";
  return worker.flag == WorkerFlag::ok ? "good" : "plain";
}

Html worker_row(const ReportSubject& subject, WorkerId id, const WorkerQuality& worker) {
  Html row("<tr><td>", name_tag(subject.worker_name(id)), "</td><td>",
           badge(flag_name(worker.flag), tone_of(worker)), "</td><td class='n'>",
           with_commas(worker.votes), "</td><td class='n'>");
  if (!worker.accuracy) return row.add("–</td><td class='n'>–</td><td class='wide'></td></tr>");
  return row.add(
      percent(*worker.accuracy), "</td><td class='n plain'>",
      format_fixed(100 * *worker.accuracy_low, 0), "–", percent(*worker.accuracy_high),
      "</td><td class='wide'>",
      interval_bar(*worker.accuracy_low, *worker.accuracy, *worker.accuracy_high, tone_of(worker)),
      "</td></tr>");
}

Html worker_rows(const ReportSubject& subject, std::span<const WorkerQuality> workers) {
  Html rows;
  const auto list = [&](std::vector<WorkerId> ids) {
    std::ranges::stable_sort(ids, {}, [&](WorkerId id) {
      return std::pair(!is_flagged(workers[id]), workers[id].accuracy.value_or(2));
    });
    for (const WorkerId id : ids) rows.add(worker_row(subject, id, workers[id]));
  };
  const bool all = workers.size() <= kMostListed;
  const std::vector<WorkerId> worst =
      first_by(workers, all ? kMostListed : kWorstListed, [](const WorkerQuality& worker) {
        return std::pair(!is_flagged(worker), worker.accuracy_high.value_or(2));
      });
  list(worst);
  if (all) return rows;
  std::vector<WorkerId> best = first_by(workers, kBestListed, [](const WorkerQuality& worker) {
    return std::pair(is_flagged(worker), -worker.accuracy_low.value_or(-1));
  });
  std::erase_if(best, [&](WorkerId id) { return std::ranges::find(worst, id) != worst.end(); });
  rows.add("<tr><td class='gap' colspan='6'>",
           amount(workers.size() - worst.size() - best.size(), "more worker"),
           " in <code>crowd_workers</code></td></tr>");
  list(best);
  return rows;
}

// Of two clones, the first one's picture stands for both.
bool is_copy(WorkerId worker, std::span<const WorkerPair> pairs) {
  return std::ranges::any_of(pairs, [worker](const WorkerPair& pair) {
    return pair.flag == PairFlag::clone && pair.second == worker;
  });
}

// Expected counts among the shown classes, with one total per true class over all answers.
struct Confusion {
  std::vector<double> cells;
  std::vector<double> totals;

  std::vector<double> shares() const {
    std::vector<double> result(cells.size());
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const double total = totals[at / totals.size()];
      result[at] = total >= 0.5 ? cells[at] / total : std::nan("");
    }
    return result;
  }
};

// One per worker, then one for the crowd.
std::vector<Confusion> count_confusions(const ReportSubject& subject,
                                        std::span<const WorkerId> workers,
                                        std::span<const ClassId> classes, Runtime& runtime) {
  const std::size_t size = classes.size();
  std::vector<Confusion> tables(workers.size() + 1,
                                {std::vector<double>(size * size), std::vector<double>(size)});
  std::vector<double> belief(size);
  for (ItemId item = 0; item < subject.votes.items(); ++item) {
    for (std::size_t k = 0; k < size; ++k) {
      belief[k] = subject.fit.posterior.probability(item, classes[k]);
    }
    for (const auto [worker, label] : subject.votes.on(item)) {
      runtime.poll(1);
      const std::size_t column = std::ranges::find(classes, label) - classes.begin();
      const auto count = [&](Confusion& confusion) {
        for (std::size_t k = 0; k < size; ++k) {
          confusion.totals[k] += belief[k];
          if (column < size) confusion.cells[(k * size) + column] += belief[k];
        }
      };
      count(tables.back());
      const std::size_t place = std::ranges::find(workers, worker) - workers.begin();
      if (place < workers.size()) count(tables[place]);
    }
  }
  return tables;
}

}  // namespace

Html workers_section(const ReportSubject& subject, const Findings& findings) {
  Html lead("Each worker's share of right votes, judged by the other votes and any pinned gold.");
  Html body(
      table(Html("<th>Worker</th><th>Flag</th><th class='n'>Votes</th>"
                 "<th class='n'>Accuracy</th><th class='n'>95% interval</th><th><span "
                 "class='scale'><span>0%</span><span>50%</span><span>100%</span></span></th>"),
            worker_rows(subject, findings.workers)));
  const Html legend(
      "<p class='lead'><b>random</b>: no better than chance. <b>constant</b>: nearly always one "
      "answer, whatever the item. <b>inverted</b>: systematically wrong. <b>new</b>: too little "
      "evidence "
      "to judge. An error that most voters share looks right, so accuracy on gold is often "
      "lower.</p>");
  if (findings.workers.size() > kMostListed) lead.add(" The clearly worst and best are listed.");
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

Html confusion_section(const ReportSubject& subject, const Findings& findings, Runtime& runtime) {
  if (subject.votes.classes() < 2) return Html();
  std::vector<ClassId> classes = findings.commonest_classes;
  classes.resize(std::min(classes.size(), kMostMappedClasses));
  // A class that no item got has no row to draw.
  while (classes.size() > 2 && findings.items_by_class[classes.back()] == 0) classes.pop_back();
  std::ranges::sort(classes);
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(), subject.class_name);

  const auto busiest = [&](std::size_t count, bool flagged) {
    std::vector<WorkerId> ids =
        first_by(findings.workers, count + Findings::kMostPairs, [&](const WorkerQuality& worker) {
          return std::pair(is_flagged(worker) != flagged, ~worker.votes);
        });
    std::erase_if(ids, [&](WorkerId id) {
      return is_flagged(findings.workers[id]) != flagged || is_copy(id, findings.worst_pairs);
    });
    ids.resize(std::min(ids.size(), count));
    return ids;
  };
  std::vector<WorkerId> workers = busiest(kMostMappedWorkers / 2, true);
  const bool any_flagged = !workers.empty();
  for (const WorkerId id : busiest(kMostMappedWorkers - workers.size(), false))
    workers.push_back(id);

  const std::vector<Confusion> tables = count_confusions(subject, workers, classes, runtime);
  Html maps("<div class='maps'><figure><figcaption><b>All workers</b></figcaption>",
            heat_map(names, tables.back().shares()), "</figure>");
  for (std::size_t at = 0; at < workers.size(); ++at) {
    // A handful of votes makes no picture.
    if (std::reduce(tables[at].totals.begin(), tables[at].totals.end()) < 4.5) continue;
    const WorkerQuality& worker = findings.workers[workers[at]];
    maps.add("<figure><figcaption>Worker <b>",
             name_tag(shortened(subject.worker_name(workers[at]), 24)), "</b> ",
             is_flagged(worker) ? badge(flag_name(worker.flag), "bad")
                                : Html("<small>· ", amount(worker.votes, "vote"), "</small>"),
             "</figcaption>", heat_map(names, tables[at].shares()), "</figure>");
  }
  Html lead(
      "Each row is a consensus class, split in percent by the answer given: blue is right, "
      "orange is wrong. The busiest workers are shown",
      any_flagged ? Html(", flagged ones first.") : Html("."));
  if (classes.size() < subject.votes.classes()) {
    lead.add(" Only the ", classes.size(), " commonest classes are drawn.");
  }
  return section("Confusion", lead, maps.add("</div>"));
}

Html pairs_section(const ReportSubject& subject, const Findings& findings) {
  constexpr std::string_view kTitle = "Clones";
  if (!findings.pairs_compared) {
    return section(kTitle,
                   Html("Not searched for: items have so many votes that it would take long. "
                        "<code>crowd_worker_pairs</code> compares every pair."),
                   Html());
  }
  if (findings.worst_pairs.empty()) {
    return section(
        kTitle, Html("No two workers were found to share more errors than their skill explains."),
        Html());
  }
  Html rows;
  for (const WorkerPair& pair : findings.worst_pairs) {
    rows.add("<tr><td>", name_tag(subject.worker_name(pair.first)), "</td><td>",
             name_tag(subject.worker_name(pair.second)), "</td><td>",
             badge(flag_name(pair.flag), pair.flag == PairFlag::clone ? "bad" : "warn"),
             "</td><td class='n'>", with_commas(pair.shared), "</td><td class='n'>",
             percent(pair.agreement, 1), "</td><td class='n'>",
             pair.kappa ? format_fixed(*pair.kappa, 2) : "–", "</td><td class='n'>",
             *pair.shared_error_z, "</td></tr>");
  }
  Html lead(
      "Workers who share more errors than their skill explains, so that their votes are not "
      "independent: ",
      amount(findings.clone_pairs, "pair"), " of clones and ",
      amount(findings.correlated_pairs, "correlated pair"), ".");
  if (findings.clone_pairs + findings.correlated_pairs > findings.worst_pairs.size()) {
    lead.add(" The rest are in <code>crowd_worker_pairs</code>.");
  }
  return section(kTitle, lead,
                 table(Html("<th>Worker</th><th>Worker</th><th>Flag</th><th class='n'>Shared items"
                            "</th><th class='n'>Agreement</th><th class='n'>Kappa</th>"
                            "<th class='n'>Shared errors (z)</th>"),
                       rows));
}

}  // namespace crowd
