// Votes that nothing contradicts. Where the evidence is thin, confusion matrices can read a lone or
// unanimous vote as another class. Such an item follows its workers' records instead.

#include <algorithm>

#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// A record starts with this many pseudo-votes for the given label, and against it.
constexpr double kTrust = 2;
constexpr double kDoubt = 0.5;

bool is_unanimous(std::span<const Vote> votes) {
  ClassId differing = 0;
  for (const Vote& vote : votes) differing |= vote.label ^ votes.front().label;
  return differing == 0;
}

}  // namespace

std::vector<char> find_contradicted(const Votes& votes, Runtime& runtime) {
  std::vector<char> contradicted(std::size_t{votes.workers()} * votes.classes());
  std::size_t remaining = contradicted.size();
  for (ItemId item = 0; item < votes.items() && remaining > 0; ++item) {
    runtime.poll(1);
    const ClassId gold = votes.gold(item);
    if (gold == kNoClass && is_unanimous(votes.on(item))) continue;
    for (const auto [worker, label] : votes.on(item)) {
      char& mark = contradicted[(std::size_t{worker} * votes.classes()) + label];
      if (mark != 0 || label == gold) continue;
      mark = 1;
      --remaining;
    }
  }
  return contradicted;
}

std::vector<double> worker_records(std::size_t classes, std::vector<double> counts,
                                   const std::vector<char>& contradicted,
                                   std::span<const double> history, Runtime& runtime) {
  std::vector<double> record(classes * classes);
  for (std::size_t first = 0; first < counts.size(); first += record.size()) {
    runtime.poll(record.size());
    std::ranges::fill(record, 0.0);
    for (std::size_t given = 0; given < classes; ++given) {
      const auto row = std::span(record).subspan(given * classes, classes);
      const bool is_contradicted = contradicted[(first / classes) + given] != 0;
      for (std::size_t truth = 0; truth < classes; ++truth) {
        const std::size_t cell = first + (truth * classes) + given;
        row[is_contradicted ? truth : given] += counts[cell];
        row[truth] += (history.empty() ? 0 : history[cell]) +
                      (truth == given ? kTrust : kDoubt / static_cast<double>(classes - 1));
      }
      normalise(row);
    }
    std::ranges::copy(record, &counts[first]);
  }
  return counts;
}

void label_uncontested(const Votes& votes, std::span<const double> records, Posterior& posterior,
                       Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const auto record_of = [&](const Vote& vote) {
    return records.subspan(((vote.worker * classes) + vote.label) * classes, classes);
  };
  const auto prefers = [](std::span<const double> row, ClassId label) {
    return row[label] > 0.5 || row[label] == std::ranges::max(row);
  };
  for_item_ranges(votes.starts(), 8, runtime, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) {
      const auto on_item = votes.on(item);
      const auto row = posterior.row(item);
      const ClassId label = on_item.front().label;
      if (!is_unanimous(on_item) || votes.gold(item) != kNoClass) continue;
      const auto vouches = [&](const Vote& vote) { return prefers(record_of(vote), label); };
      if (on_item.size() > 1 && (prefers(row, label) || !std::ranges::all_of(on_item, vouches)))
        continue;
      std::ranges::fill(row, 0.0);
      for (const Vote& vote : on_item) {
        std::ranges::transform(row, record_of(vote), row.begin(), std::plus());
      }
      normalise(row);
    }
  });
}

}  // namespace crowd
