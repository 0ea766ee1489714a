#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/kinds/classes/report/sections.h"
#include "core/report/charts.h"

namespace crowd {
namespace {

constexpr std::size_t kMostMappedWorkers = 7;
constexpr std::size_t kMostMappedClasses = 10;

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

Html confusion_section(const ReportSubject& subject, const Findings& findings, Runtime& runtime) {
  if (subject.votes.classes() < 2) return Html();
  std::vector<ClassId> classes = findings.commonest_classes;
  classes.resize(std::min(classes.size(), kMostMappedClasses));
  // A class that no item got has no row to draw.
  while (classes.size() > 2 && findings.items_by_class[classes.back()] == 0) classes.pop_back();
  std::ranges::sort(classes);
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(),
                         [&](ClassId label) { return subject.class_name(label); });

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
  for (std::size_t at = 0; subject.has_workers() && at < workers.size(); ++at) {
    // A handful of votes makes no picture.
    if (std::reduce(tables[at].totals.begin(), tables[at].totals.end()) < 4.5) continue;
    const WorkerQuality& worker = findings.workers[workers[at]];
    maps.add("<figure><figcaption>", subject.names.given() ? Html() : Html("Worker "), "<b>",
             subject.worker_name(workers[at], 24), "</b> ",
             is_flagged(worker) ? badge(flag_name(worker.flag), "bad")
                                : Html("<small>", amount(worker.votes, "vote"), "</small>"),
             "</figcaption>", heat_map(names, tables[at].shares()), "</figure>");
  }
  Html lead(
      "Each row is a consensus class, split in percent by the answer given: blue is right, "
      "orange is wrong.");
  if (subject.has_workers()) {
    lead.add(" The busiest workers are shown",
             any_flagged ? Html(", flagged ones first.") : Html("."));
  }
  if (classes.size() < subject.votes.classes()) {
    lead.add(" Only the ", classes.size(), " commonest classes are drawn.");
  }
  return section("Confusion", lead, maps.add("</div>"));
}

Html pairs_section(const ReportSubject& subject, const Findings& findings) {
  constexpr std::string_view kTitle = "Clones";
  if (!subject.has_workers()) return Html();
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
    rows.add("<tr><td>", subject.worker_name(pair.first), "</td><td data-label='and'>",
             subject.worker_name(pair.second), "</td><td>",
             badge(flag_name(pair.flag), pair.flag == PairFlag::clone ? "bad" : "warn"), "</td>",
             number_cell("Shared items", with_commas(pair.shared)),
             number_cell("Agreement", percent(pair.agreement, 1)),
             number_cell("Kappa", pair.kappa ? format_fixed(*pair.kappa, 2) : "–"),
             number_cell("Shared errors (z)", format_fixed(*pair.shared_error_z, 1)), "</tr>");
  }
  std::vector<std::string> found;
  if (findings.clone_pairs > 0)
    found.push_back(amount(findings.clone_pairs, "pair") + " of clones");
  if (findings.correlated_pairs > 0) {
    found.push_back(amount(findings.correlated_pairs, "correlated pair"));
  }
  Html lead(
      "Workers who share more errors than their skill explains, so that their votes are not "
      "independent: ",
      join(found, " and "), ".");
  if (findings.clone_pairs + findings.correlated_pairs > findings.worst_pairs.size()) {
    lead.add(" The rest are in <code>crowd_worker_pairs</code>.");
  }
  return section(
      kTitle, lead,
      stacking_table(Html("<th>Worker</th><th>Worker</th><th>Flag</th><th class='n'>Shared items"
                          "</th><th class='n'>Agreement</th><th class='n'>Kappa</th>"
                          "<th class='n'>Shared errors (z)</th>"),
                     rows));
}

}  // namespace crowd
