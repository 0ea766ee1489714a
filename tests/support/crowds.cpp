#include "tests/support/crowds.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "core/base/text.h"
#include "core/math/probability.h"

namespace crowd::test {
namespace {

using Row = std::array<int, 3>;
using Ids = std::map<int, std::uint32_t>;

std::vector<Row> read_rows(const std::string& path) {
  std::ifstream file(path);
  std::vector<Row> rows;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    Row& row = rows.emplace_back();
    std::istringstream(line) >> row[0] >> row[1] >> row[2];
  }
  return rows;
}

Ids number_in_order(const std::vector<Row>& rows, std::size_t column) {
  Ids ids;
  for (const Row& row : rows) ids[row[column]] = 0;
  std::uint32_t next = 0;
  for (auto& [key, id] : ids) id = next++;
  return ids;
}

}  // namespace

std::optional<LabelSet> public_set(std::string_view name) {
  const char* const root = std::getenv("CROWD_DATA");
  const std::string folder = concat(root != nullptr ? root : "../shared/data", '/', name);
  const auto rows = read_rows(folder + "/labels.csv");
  if (rows.empty()) {
    CHECK_MESSAGE(std::getenv("CI") == nullptr, "CI needs the public data in ", folder);
    MESSAGE("skipped: no public data in ", folder);
    return std::nullopt;
  }
  const Ids items = number_in_order(rows, 0);
  const Ids workers = number_in_order(rows, 1);
  const Ids classes = number_in_order(rows, 2);
  std::vector<std::vector<Vote>> lists(items.size());
  for (const Row& row : rows) {
    lists[items.at(row[0])].push_back({workers.at(row[1]), classes.at(row[2])});
  }
  LabelSet set{votes_from_lists(lists, workers.size(), classes.size()),
               std::vector(items.size(), kNoClass)};
  for (const Row& row : read_rows(folder + "/truth.csv")) {
    if (items.contains(row[0])) set.truth[items.at(row[0])] = classes.at(row[1]);
  }
  return set;
}

LabelSet simulated(const CrowdDesign& design) {
  const Simulation simulation(design);
  std::vector<std::vector<Vote>> lists(design.items);
  for (ItemId item = 0; item < design.items; ++item) lists[item] = simulation.votes_on(item);
  LabelSet set{votes_from_lists(lists, design.workers, design.classes), {}};
  for (ItemId item = 0; item < design.items; ++item) set.truth.push_back(simulation.truth(item));
  return set;
}

double error_percent(const Posterior& posterior, const std::vector<ClassId>& truth) {
  double known = 0;
  double right = 0;
  for (ItemId item = 0; item < truth.size(); ++item) {
    if (truth[item] == kNoClass) continue;
    const double floor = posterior.verdict(item).confidence - kTieTolerance;
    double tied = 0;
    for (ClassId k = 0; k < posterior.classes(); ++k) {
      tied += posterior.probability(item, k) >= floor ? 1 : 0;
    }
    known += 1;
    right += posterior.probability(item, truth[item]) >= floor ? 1 / tied : 0;
  }
  return 100 * (1 - (right / known));
}

Fit fit_with(std::string_view method, const Votes& votes, std::string_view options,
             unsigned threads) {
  return make_context({.threads = threads}).fit(method, {votes, Options::parse(options)});
}

Votes votes_from_lists(const std::vector<std::vector<Vote>>& lists, std::uint32_t workers,
                       std::uint32_t classes) {
  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> votes;
  for (const auto& list : lists) {
    votes.insert(votes.end(), list.begin(), list.end());
    std::sort(votes.begin() + starts.back(), votes.end());
    starts.push_back(static_cast<std::uint32_t>(votes.size()));
  }
  return {std::move(starts), std::move(votes), workers, classes};
}

ConfusionModel smoothed(ConfusionModel counts, double smoothing) {
  const std::size_t classes = counts.prior.size();
  for (auto* const table : {&counts.prior, &counts.confusion}) {
    for (double& count : *table) count += smoothing;
    for (std::size_t row = 0; row < table->size(); row += classes) {
      normalise(std::span(*table).subspan(row, classes));
    }
  }
  return counts;
}

}  // namespace crowd::test
