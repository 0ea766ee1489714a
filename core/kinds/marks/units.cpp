// Boxes in percent lie within 100 by 100, and fractions within 1 by 1. A sheet like that is odd if
// others on its item reach far beyond, and nothing of theirs lies under its boxes. One odd sheet may
// be a stray click in the corner, so it takes most of a worker's, or many in all.

#include <algorithm>

#include "core/kinds/marks/reading.h"

namespace crowd::marks {
namespace {

// Sheets that could show a difference of units, and those that do.
struct OddSheets {
  std::uint64_t compared = 0;
  std::uint64_t odd = 0;
  ItemId first_item = 0;

  void add(bool is_odd, ItemId item) {
    ++compared;
    if (is_odd && odd++ == 0) first_item = item;
  }
  bool reaches(double share) const {
    return odd > 0 && static_cast<double>(odd) >= share * static_cast<double>(compared);
  }
};

double reach_of(std::span<const Mark> marks) {
  double reach = 0;
  for (const Mark& mark : marks) reach = std::max({reach, mark.shape.high[0], mark.shape.high[1]});
  return reach;
}

bool is_smaller_unit(double reach, double other) {
  return reach > 0 && ((reach <= 1.01 && other > 10) || (reach <= 101 && other > 150));
}

InputProblem units_problem(const MarkTable& table, const OddSheets& sheets, const std::string& who,
                           std::string_view others) {
  const std::string example =
      concat(who, " on item ", describe(table.answers.items[sheets.first_item]));
  return misreading(
      "mixed_units", sheets.odd, example,
      concat("the boxes of ", example, " seem to be in percent or fractions of the image, and ",
             others, " in a larger unit such as pixels, so they never agree; bring all to one ",
             "unit in a view, as with x * image_width / 100"));
}

}  // namespace

void check_units(const MarkTable& table, InputProblems& problems, Runtime& runtime) {
  std::vector<OddSheets> workers(table.workers());
  OddSheets all;
  OddSheets small_gold;
  OddSheets large_gold;
  std::uint64_t shared_items = 0;
  std::uint64_t odd_items = 0;
  std::vector<double> reaches;
  std::vector<char> is_confirmed;
  for (ItemId item = 0; item < table.items(); ++item) {
    const std::uint32_t first = table.sheets.at[item];
    reaches.clear();
    for (const auto sheet : table.sheets.of(item)) reaches.push_back(reach_of(table.marks[sheet]));
    runtime.poll(32 * reaches.size());
    const auto marked = std::ranges::count_if(reaches, [](double reach) { return reach > 0; });
    if (marked == 0) continue;
    const double widest = std::ranges::max(reaches);
    if (const double known = reach_of(table.gold[item]); known > 0) {
      small_gold.add(is_smaller_unit(known, widest), item);
      large_gold.add(is_smaller_unit(widest, known), item);
    }
    if (marked < 2) continue;
    const auto place_of = [&](std::uint32_t mark) { return table.marks.all[mark].sheet - first; };
    is_confirmed.assign(reaches.size(), 0);
    for (const std::uint32_t candidate : table.candidates.of_items.of(item)) {
      const auto members = table.candidates[candidate];
      const auto is_large = [&](auto mark) {
        return !is_smaller_unit(reaches[place_of(mark)], widest);
      };
      if (std::ranges::none_of(members, is_large)) continue;
      for (const std::uint32_t mark : members) is_confirmed[place_of(mark)] = 1;
    }
    const std::uint64_t before = all.odd;
    for (std::size_t at = 0; at < reaches.size(); ++at) {
      if (reaches[at] <= 0) continue;
      workers[table.sheet_workers[first + at]].add(is_confirmed[at] == 0, item);
      all.add(is_confirmed[at] == 0, item);
    }
    ++shared_items;
    odd_items += all.odd > before ? 1 : 0;
  }
  constexpr double kMost = 0.8;
  ProblemList list(problems);
  bool is_listed = false;
  for (WorkerId worker = 0; worker < workers.size(); ++worker) {
    // In a large table a single sheet proves nothing.
    const bool is_enough = workers[worker].odd >= 3 || workers[worker].odd * 4 >= shared_items;
    if (!is_enough || !workers[worker].reaches(kMost)) continue;
    is_listed = true;
    list.add(workers[worker].odd, [&] {
      return units_problem(table, workers[worker],
                           "worker " + describe(table.answers.workers[worker]), "others");
    });
  }
  if (!is_listed && all.reaches(0.1) && odd_items * 4 >= shared_items) {
    problems.push_back(units_problem(table, all, "some workers", "others"));
  }
  if (small_gold.reaches(kMost)) {
    problems.push_back(units_problem(table, small_gold, "the gold", "the workers'"));
  } else if (large_gold.reaches(kMost)) {
    problems.push_back(units_problem(table, large_gold, "the workers", "the gold"));
  }
}

}  // namespace crowd::marks
