// When a few workers mark a place and most do not, either the others overlooked it or it tempted
// those few. Counts cannot tell which, but names can: things that are hard to see are marked by the
// workers who also find most of the obvious ones, while a false place tempts anyone.
//
// A sheet's keenness is the share that it has of the candidates with a majority. The evidence is
// the slope of marking on keenness, both relative to the item's mean, over the candidates with two
// marks or more and no majority. It takes four workers on an item.

#include <algorithm>

#include "core/kinds/marks/stages.h"
#include "core/kinds/marks/tally.h"
#include "core/math/probability.h"

namespace crowd::marks {
namespace {

// Simulated crowds with tempting places have slopes near 1, since they also miss real things.
// Those without have 2 to 4, and so have the public sets.
constexpr double kTemptedSlope = 1.1;
constexpr double kOverlookingSlope = 2.2;
constexpr double kUnknownSlope = 1.5;
constexpr double kUnknownStrength = 5;
constexpr double kOwnRecordStrength = 10;

// By sheet.
std::vector<double> keenness_of(const MarkTable& table, Runtime& runtime) {
  const Candidates& candidates = table.candidates;
  std::vector<Tally> sheets(table.sheet_workers.size());
  std::vector<Tally> workers(table.workers());
  for (ItemId item = 0; item < table.items(); ++item) {
    const std::uint32_t people = table.sheets.count(item);
    runtime.poll(people);
    if (people < 2) continue;
    double obvious = 0;
    for (const std::uint32_t candidate : candidates.of_items.of(item)) {
      const auto members = candidates[candidate];
      runtime.poll(members.size());
      if (2 * members.size() <= people) continue;
      ++obvious;
      for (const std::uint32_t member : members) ++sheets[table.marks.all[member].sheet].events;
    }
    for (const std::uint32_t sheet : table.sheets.of(item)) {
      sheets[sheet].exposure = obvious;
      workers[table.sheet_workers[sheet]].add(sheets[sheet].events, obvious);
    }
  }
  const WorkerRates usual(workers, kUsualRecall);
  std::vector<double> keenness(sheets.size());
  for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    keenness[sheet] =
        sheets[sheet].rate(usual.workers[table.sheet_workers[sheet]], kOwnRecordStrength);
  }
  return keenness;
}

}  // namespace

double overlooking_of(const MarkTable& table, Runtime& runtime) {
  const std::vector<double> keenness = keenness_of(table, runtime);
  Tally slope;
  for (ItemId item = 0; item < table.items(); ++item) {
    const double people = table.sheets.count(item);
    runtime.poll(table.sheets.count(item));
    if (people < 4) continue;
    double mean = 0;
    for (const std::uint32_t sheet : table.sheets.of(item)) mean += keenness[sheet] / people;
    const auto excess = [&](std::uint32_t sheet) { return (keenness[sheet] / mean) - 1; };
    double variance = 0;
    for (const auto sheet : table.sheets.of(item))
      variance += excess(sheet) * excess(sheet) / people;
    for (const std::uint32_t candidate : table.candidates.of_items.of(item)) {
      const auto members = table.candidates[candidate];
      const auto marks = static_cast<double>(members.size());
      runtime.poll(members.size());
      if (marks < 2 || 2 * marks > people) continue;
      for (const auto member : members) slope.events += excess(table.marks.all[member].sheet);
      slope.exposure += variance * marks * (people - marks) / (people - 1);
    }
  }
  return ramp(slope.rate(kUnknownSlope, kUnknownStrength), kTemptedSlope, kOverlookingSlope);
}

}  // namespace crowd::marks
