#include "core/kinds/marks/reading.h"

#include <algorithm>
#include <cmath>

#include "core/engine/large_arrays.h"
#include "core/kinds/marks/geometry_columns.h"
#include "core/kinds/marks/grouping.h"

namespace crowd::marks {
namespace {

constexpr double kBytesPerRow = 240;  // With the source's own cells and a fit.

bool has_whole_edges(const Mark& mark) {
  const auto is_whole = [](double edge) { return edge == std::floor(edge); };
  return std::ranges::all_of(mark.shape.low, is_whole) &&
         std::ranges::all_of(mark.shape.high, is_whole);
}

// Sorts the marks, and returns how many repeats it dropped.
std::size_t sort_without_repeats(std::vector<Mark>& marks) {
  std::ranges::sort(marks, [](const Mark& left, const Mark& right) {
    return left.is_same(right) ? left.row < right.row : left.precedes(right);
  });
  const auto repeats = std::ranges::unique(marks, &Mark::is_same);
  const std::size_t count = repeats.size();
  marks.erase(repeats.begin(), repeats.end());
  return count;
}

class SheetReader {
 public:
  SheetReader(MarkTable& table, const GeometryColumns& columns, Runtime& runtime)
      : table_(table), answers_(table.answers), columns_(columns), grouper_(runtime) {}

  void read(ItemId item) {
    const AnswerRows& rows = answers_.rows;
    const auto first_mark = static_cast<std::uint32_t>(table_.marks.all.size());
    for (std::uint32_t row = rows.starts[item]; row < rows.starts[item + 1];) {
      const WorkerId worker = rows.workers[row];
      std::size_t blanks = 0;
      own_.clear();
      for (; row < rows.starts[item + 1] && rows.workers[row] == worker; ++row) {
        const std::optional<Mark> mark = columns_.mark(row);
        if (mark) own_.push_back(*mark);
        blanks += mark ? 0 : 1;
      }
      require_few(item, table_.marks.all.size() - first_mark + own_.size());
      if (worker == answers_.anonymous) {
        add_anonymous_sheets(item, worker, blanks);
      } else {
        add_sheet(item, worker, own_);
      }
    }
    table_.sheets.end_list(table_.sheet_workers.size());
    group(item, table_.marks.all, first_mark, kLeastRelatedIou, table_.candidates);
    table_.candidates.of_items.end_list(table_.candidates.size());
    for (const std::uint32_t member : std::span(table_.candidates.members).subspan(first_mark)) {
      table_.member_workers.push_back(table_.worker_of(table_.marks.all[member]));
    }
  }

  void require_few(ItemId item, std::size_t marks) const {
    if (marks <= kMostMarksInItem) return;
    refuse(item, marks, concat(kMostMarksInItem, ' ', table_.nouns()));
  }

  void report(InputProblems& problems) const {
    if (repeats_ == 0) return;
    problems.push_back({"repeated_vote", Severity::warning, repeats_, first_repeat_,
                        concat("the same ", table_.noun(), " comes twice from ", first_repeat_,
                               " (", counted(repeats_, "repeat"),
                               " in all); it counts once, so the repeats can be deleted")});
  }

 private:
  [[noreturn]] void refuse(ItemId item, std::size_t count, const std::string& limit) const {
    const std::string name = describe(answers_.items[item]);
    throw ProblemError(
        {"too_many_marks", Severity::error, count, name,
         concat("the item ", name, " is over the limit of ", limit, "; check that the item column ",
                "names one ", table_.is_boxes ? "image" : "text",
                ", or split the item into parts")},
        ErrorCode::over_limit);
  }

  void group(ItemId item, std::span<const Mark> marks, std::uint32_t begin, double least_iou,
             Candidates& out) {
    if (grouper_.group(marks, begin, static_cast<std::uint32_t>(marks.size()), least_iou, out)) {
      return;
    }
    refuse(item, marks.size() - begin,
           concat(kMostOverlapsInItem, " pairs of overlapping ", table_.nouns()));
  }

  void add_sheet(ItemId item, WorkerId worker, std::vector<Mark>& marks) {
    const std::size_t repeats = sort_without_repeats(marks);
    if (repeats > 0 && repeats_ == 0) {
      first_repeat_ = concat("worker ", describe(answers_.workers[worker]), " on item ",
                             describe(answers_.items[item]));
    }
    repeats_ += repeats;
    for (Mark& mark : marks) {
      mark.sheet = table_.marks.starts.size();
      table_.is_whole = table_.is_whole && has_whole_edges(mark);
      table_.marks.all.push_back(mark);
    }
    table_.marks.end_list();
    table_.sheet_workers.push_back(worker);
    table_.empty_sheets += marks.empty() ? 1 : 0;
  }

  // Nothing says which rows are one person's, so they are dealt to the fewest people who could have
  // made them: as many as marked any one place, and one more for each blank row.
  void add_anonymous_sheets(ItemId item, WorkerId worker, std::size_t blanks) {
    for (std::uint32_t at = 0; at < own_.size(); ++at) own_[at].sheet = at;
    Candidates places;
    group(item, own_, 0, kUsualMinIou, places);
    std::size_t people = 0;
    for (std::uint32_t at = 0; at < places.size(); ++at) {
      people = std::max(people, places[at].size());
    }
    std::vector<std::vector<Mark>> sheets(people + blanks);
    for (std::size_t at = 0; people > 0 && at < own_.size(); ++at) {
      sheets[at % people].push_back(own_[places.members[at]]);
    }
    for (std::vector<Mark>& sheet : sheets) add_sheet(item, worker, sheet);
  }

  MarkTable& table_;
  const Answers& answers_;
  const GeometryColumns& columns_;
  Grouper grouper_;
  std::vector<Mark> own_;
  std::uint64_t repeats_ = 0;
  std::string first_repeat_;
};

void check_empty_sheets(const MarkTable& table, InputProblems& problems) {
  const bool has_overlap = table.sheet_workers.size() > table.items();
  if (table.empty_sheets > 0 || !has_overlap) return;
  problems.push_back(
      {"no_empty_rows", Severity::note, 1, "",
       concat("no row says that a worker saw an item and marked nothing, so anyone who did is ",
              "not counted: their misses go unseen, stray ", table.nouns(), " are kept more ",
              "often, and recall and agreement read too high. If that happened, add a row with ",
              "only the item and the worker"),
       true});
}

// Whole numbers need not be positions in a text: milliseconds never match exactly.
void check_exact_matches(const MarkTable& table, InputProblems& problems, Runtime& runtime) {
  constexpr std::uint64_t kFewestPlaces = 20;
  std::uint64_t places = 0;
  std::uint64_t exact = 0;
  for (std::uint32_t at = 0; at < table.candidates.size(); ++at) {
    runtime.poll(4);
    const auto members = table.candidates[at];
    if (members.size() < 2) continue;
    ++places;
    exact += table.marks.all[members[0]].shape == table.marks.all[members[1]].shape ? 1 : 0;
  }
  if (places < kFewestPlaces || 20 * exact > places) return;
  problems.push_back(
      {"inexact_spans", Severity::warning, places, "",
       "workers' spans overlap but are hardly ever equal, and only equal ones count "
       "as agreeing; if the edges are times or other measurements, pass min_iou=0.5"});
}

}  // namespace

bool read_marks(MarkTable& table, const Options& options, InputProblems& problems,
                Runtime& runtime) {
  const Answers& answers = table.answers;
  const GeometryColumns columns(answers, table.is_boxes, false);
  columns.check(problems, runtime);
  std::optional<GeometryColumns> gold;
  if (answers.gold.size() > 0) gold.emplace(answers, table.is_boxes, true).check(problems, runtime);
  if (std::ranges::count(problems, Severity::error, &InputProblem::severity) > 0) return false;

  runtime.require_memory(kBytesPerRow * answers.rows.size(), concat("comparing ", table.nouns()));
  reserve_large(table.marks.all, answers.rows.size());
  reserve_large(table.candidates.members, answers.rows.size());
  reserve_large(table.member_workers, answers.rows.size());
  SheetReader reader(table, columns, runtime);
  std::vector<Mark> known;
  for (ItemId item = 0; item < answers.items.size(); ++item) {
    runtime.poll(8 * answers.rows.of(item).size());
    reader.read(item);
    if (gold && table.has_gold(item)) {
      known.clear();
      for (const std::uint32_t row : answers.gold.of(item)) {
        if (const std::optional<Mark> mark = gold->mark(row)) known.push_back(*mark);
      }
      reader.require_few(item, known.size());
      sort_without_repeats(known);
      table.gold.all.insert(table.gold.all.end(), known.begin(), known.end());
    }
    table.gold.end_list();
  }
  const auto has_label = [](const Mark& mark) { return mark.label != kNoName; };
  const bool is_gold_labelled = std::ranges::any_of(table.gold.all, has_label);
  const bool is_labelled = std::ranges::any_of(table.marks.all, has_label);
  table.gold_has_labels = is_gold_labelled && is_labelled;
  if (is_gold_labelled != is_labelled && !table.gold.all.empty() && !table.marks.all.empty()) {
    problems.push_back({"labels_on_one_side", Severity::warning, 1, "",
                        concat("the ", is_labelled ? "gold" : "source", " has no labels, so only ",
                               "positions are compared with the gold; if it has a column of ",
                               "labels, call that label")});
  }
  table.min_iou = table.is_whole && !table.is_boxes ? 1 : kUsualMinIou;
  if (options.has("min_iou")) table.min_iou = options.real("min_iou");
  if (table.is_exact() && !options.has("min_iou")) check_exact_matches(table, problems, runtime);
  reader.report(problems);
  if (table.is_boxes) check_units(table, problems, runtime);
  check_empty_sheets(table, problems);
  return true;
}

}  // namespace crowd::marks
