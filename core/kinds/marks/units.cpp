// Boxes in percent lie within 100 by 100, and fractions within 1 by 1. A sheet like that is odd if
// others on its item reach far beyond, and nothing of theirs lies under its boxes. One odd sheet
// may be a stray click in the corner, so a warning takes most of a worker's, or many in all. It is
// an error if those sheets, once stretched, show what the others drew.

#include <algorithm>

#include "core/kinds/marks/matching.h"
#include "core/kinds/marks/reading.h"

namespace crowd::marks {
namespace {

constexpr double kMostSheets = 0.8;  // Of one worker, or of the gold.
constexpr double kManySheets = 0.1;  // Of all.
constexpr std::uint64_t kBeyondChance = 3;

// Sheets that could show a difference of units, and those that do.
struct OddSheets {
  std::uint64_t compared = 0;
  std::uint64_t odd = 0;
  std::uint64_t copies = 0;  // Their boxes that match another's when stretched.
  ItemId first_item = 0;

  void add_odd(ItemId item, std::uint64_t more_copies) {
    if (odd++ == 0) first_item = item;
    copies += more_copies;
  }
  bool reaches(double share) const {
    return odd > 0 && static_cast<double>(odd) >= share * static_cast<double>(compared);
  }
  bool is_proven() const { return copies >= kBeyondChance && 2 * copies >= odd; }
};

std::array<double, 2> far_corner(std::span<const Mark> marks) {
  std::array<double, 2> corner{};
  for (const Mark& mark : marks) {
    for (const std::size_t axis : {0U, 1U}) {
      corner[axis] = std::max(corner[axis], mark.shape.high[axis]);
    }
  }
  return corner;
}

double reach_of(std::span<const Mark> marks) { return std::ranges::max(far_corner(marks)); }

bool is_smaller_unit(double reach, double other) {
  return reach > 0 && ((reach <= 1.01 && other > 10) || (reach <= 101 && other > 150));
}

class UnitCheck {
 public:
  UnitCheck(const MarkTable& table, Runtime& runtime)
      : table_(table), matcher_(runtime), workers_(table.workers()) {}

  void add(ItemId item) {
    reaches_.clear();
    for (const auto sheet : table_.sheets.of(item)) {
      reaches_.push_back(reach_of(table_.marks[sheet]));
    }
    const auto marked = std::ranges::count_if(reaches_, [](double reach) { return reach > 0; });
    if (marked == 0) return;
    const auto widest = std::ranges::max_element(reaches_);
    const auto large =
        table_
            .marks[table_.sheets.at[item] + static_cast<std::uint32_t>(widest - reaches_.begin())];
    if (!table_.gold[item].empty()) {
      compare_gold(item, table_.gold[item], large, small_gold_);
      compare_gold(item, large, table_.gold[item], large_gold_);
    }
    if (marked > 1) compare_sheets(item, large, *widest);
  }

  void report(InputProblems& problems) const {
    ProblemList list(problems);
    bool is_listed = false;
    for (WorkerId worker = 0; worker < workers_.size(); ++worker) {
      const OddSheets& own = workers_[worker];
      // In a large table a single sheet proves nothing.
      const bool is_enough = own.odd >= kBeyondChance || own.odd * 4 >= shared_items_;
      if (!is_enough || !own.reaches(kMostSheets)) continue;
      is_listed = true;
      list.add(own.odd, [&] {
        return problem(own, "worker " + describe(table_.answers.workers[worker]), "others");
      });
    }
    const bool is_widespread = all_.reaches(kManySheets) && odd_items_ * 4 >= shared_items_;
    if (!is_listed && (is_widespread || all_.is_proven())) {
      problems.push_back(problem(all_, "some workers", "others"));
      // Among very many sheets, a few may look like copies by chance.
      if (!is_widespread) problems.back().severity = Severity::warning;
    }
    if (small_gold_.reaches(kMostSheets)) {
      problems.push_back(problem(small_gold_, "the gold", "the workers'"));
    } else if (large_gold_.reaches(kMostSheets)) {
      problems.push_back(problem(large_gold_, "the workers", "the gold"));
    }
  }

 private:
  void compare_gold(ItemId item, std::span<const Mark> small, std::span<const Mark> large,
                    OddSheets& sheets) {
    ++sheets.compared;
    if (is_smaller_unit(reach_of(small), reach_of(large)) &&
        matcher_.match(small, large, kUsualMinIou, false).empty()) {
      sheets.add_odd(item, count_copies(small, large));
    }
  }

  void compare_sheets(ItemId item, std::span<const Mark> large, double widest) {
    const std::uint32_t first = table_.sheets.at[item];
    const auto place_of = [&](std::uint32_t mark) { return table_.marks.all[mark].sheet - first; };
    const auto is_large = [&](std::uint32_t mark) {
      return !is_smaller_unit(reaches_[place_of(mark)], widest);
    };
    is_confirmed_.assign(reaches_.size(), 0);
    for (const std::uint32_t candidate : table_.candidates.of_items.of(item)) {
      const auto members = table_.candidates[candidate];
      if (std::ranges::none_of(members, is_large)) continue;
      for (const std::uint32_t mark : members) is_confirmed_[place_of(mark)] = 1;
    }
    const std::uint64_t before = all_.odd;
    for (std::uint32_t at = 0; at < reaches_.size(); ++at) {
      if (reaches_[at] <= 0) continue;
      OddSheets& own = workers_[table_.sheet_workers[first + at]];
      ++own.compared;
      ++all_.compared;
      if (is_confirmed_[at] != 0) continue;
      const std::uint64_t copies = count_copies(table_.marks[first + at], large);
      own.add_odd(item, copies);
      all_.add_odd(item, copies);
    }
    ++shared_items_;
    odd_items_ += all_.odd > before ? 1 : 0;
  }

  // The image's size is unknown, so the stretch is the one that aligns the far edges.
  std::uint64_t count_copies(std::span<const Mark> small, std::span<const Mark> large) {
    constexpr double kCloseCopy = 0.7;
    const auto from = far_corner(small);
    const auto to = far_corner(large);
    if (std::ranges::min(from) <= 0 || std::ranges::min(to) <= 0) return 0;
    stretched_.assign(small.begin(), small.end());
    for (Mark& mark : stretched_) {
      for (const std::size_t axis : {0U, 1U}) {
        mark.shape.low[axis] = mark.shape.low[axis] / from[axis] * to[axis];
        mark.shape.high[axis] = mark.shape.high[axis] / from[axis] * to[axis];
      }
    }
    return matcher_.match(stretched_, large, kCloseCopy, false).size();
  }

  InputProblem problem(const OddSheets& sheets, const std::string& who,
                       std::string_view others) const {
    const std::string example =
        concat(who, " on item ", describe(table_.answers.items[sheets.first_item]));
    InputProblem found = misreading(
        "mixed_units", sheets.odd, example,
        concat("the boxes of ", example, " seem to be in percent or fractions of the image, and ",
               others, " in a larger unit such as pixels, so they never agree; bring all to one ",
               "unit in a view, as with x * image_width / 100"));
    if (sheets.is_proven()) found.severity = Severity::error;
    return found;
  }

  const MarkTable& table_;
  Matcher matcher_;
  std::vector<OddSheets> workers_;
  OddSheets all_, small_gold_, large_gold_;
  std::uint64_t shared_items_ = 0;
  std::uint64_t odd_items_ = 0;
  // Of the present item.
  std::vector<double> reaches_;
  std::vector<char> is_confirmed_;
  std::vector<Mark> stretched_;
};

}  // namespace

void check_units(const MarkTable& table, InputProblems& problems, Runtime& runtime) {
  UnitCheck check(table, runtime);
  for (ItemId item = 0; item < table.items(); ++item) {
    runtime.poll(8 * table.answers.rows.of(item).size());
    check.add(item);
  }
  check.report(problems);
}

}  // namespace crowd::marks
