#include "core/kinds/marks/geometry_columns.h"

#include <cmath>

#include "core/ingest/column_finder.h"
#include "core/kinds/marks/fields.h"

namespace crowd::marks {
namespace {

// The rows that have one fault, and the first of them.
struct Fault {
  std::uint64_t count = 0;
  ItemId item = 0;
  std::uint32_t row = 0;

  void add_if(bool applies, ItemId of_item, std::uint32_t at_row) {
    if (!applies || count++ > 0) return;
    item = of_item;
    row = at_row;
  }
};

bool is_turned(double degrees) {
  constexpr double kRounding = 1e-6;
  return std::abs(std::remainder(degrees, 360)) > kRounding;
}

}  // namespace

GeometryColumns::GeometryColumns(const Answers& answers, bool is_boxes, bool is_gold)
    : answers_(answers),
      rows_(is_gold ? answers.gold : answers.rows),
      is_gold_(is_gold),
      axes_(is_boxes ? 2 : 1),
      label_(is_boxes ? kBoxLabel : kSpanLabel),
      low_{kLow},
      far_{kEnd} {
  if (!is_boxes) return;
  const auto has = [&](std::size_t field) { return !rows_.columns[field].empty(); };
  std::vector<std::string_view> lacking;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    // An image's width and height often stand beside a box's corners, so the corners win.
    is_size_[axis] = !has(kHigh + axis);
    far_[axis] = (is_size_[axis] ? kSize : kHigh) + axis;
    const bool is_corner = has(kCorner + axis) && (!is_size_[axis] || !has(kLow + axis));
    low_[axis] = (is_corner ? kCorner : kLow) + axis;
    for (const std::size_t field : {low_[axis], far_[axis]}) {
      if (!has(field)) lacking.push_back(kBoxFields[field].column.name);
    }
  }
  if (lacking.empty()) return;
  refuse_column("missing_column", join(lacking),
                concat("the ", is_gold ? "gold" : "source", " has no column for ", join(lacking),
                       "; a box needs x, y, width and height, or xmin, ymin, xmax and ymax. ",
                       "x and y are its corner: from a centre, take off half the size in a view. ",
                       is_gold ? "Make a view with those names"
                               : concat("Name the columns, as in ", lacking.front(), "=COLUMN")));
}

std::optional<Mark> GeometryColumns::mark(std::uint32_t row) const {
  if (std::isnan(cell(low_[0], row))) return std::nullopt;
  Mark mark{Shape::span(0, 0), has_labels() ? rows_.names[label_][row] : kNoName, 0, row};
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    mark.shape.low[axis] = cell(low_[axis], row);
    mark.shape.high[axis] = cell(far_[axis], row) + (is_size_[axis] ? mark.shape.low[axis] : 0);
  }
  return mark;
}

std::array<double, 2> GeometryColumns::sizes(std::uint32_t row) const {
  std::array<double, 2> sizes{1, 1};
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    const double far = cell(far_[axis], row);
    sizes[axis] = is_size_[axis] ? far : Shape::span(cell(low_[axis], row), far).rounded_size(0);
  }
  return sizes;
}

double GeometryColumns::size(std::uint32_t row, std::size_t axis) const {
  return cell(far_[axis], row) - (is_size_[axis] ? 0 : cell(low_[axis], row));
}

std::string GeometryColumns::describe_row(ItemId item, std::uint32_t row) const {
  std::string who = "the gold";
  if (!is_gold_) {
    const WorkerId worker = rows_.workers[row];
    who = worker == answers_.anonymous ? "a row" : "worker " + describe(answers_.workers[worker]);
  }
  std::vector<std::string> cells;
  for (std::size_t field = 0; field < rows_.numbers.size(); ++field) {
    if (rows_.numbers[field].empty()) continue;
    const double number = cell(field, row);
    cells.push_back(
        concat(rows_.columns[field], ' ', std::isnan(number) ? "blank" : describe(key_of(number))));
  }
  return concat(who, " on item ", describe(answers_.items[item]), " has ", join(cells));
}

void GeometryColumns::check(InputProblems& problems, Runtime& runtime) const {
  const bool is_boxes = axes_ == 2;
  const bool has_rotation = is_boxes && !rows_.columns[kRotation].empty();
  Fault partial, reversed, rotated, empty, only_label, unlabelled;  // NOLINT(*-isolate-declaration)
  bool has_any_label = false;
  for (ItemId item = 0; item + 1 < rows_.starts.size(); ++item) {
    for (const std::uint32_t row : rows_.of(item)) {
      runtime.poll(8);
      std::size_t blanks = 0;
      double least_size = HUGE_VAL;
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        for (const std::size_t field : {low_[axis], far_[axis]}) {
          blanks += std::isnan(cell(field, row)) ? 1 : 0;
        }
        least_size = std::min(least_size, size(row, axis));
      }
      const bool has_label = has_labels() && rows_.names[label_][row] != kNoName;
      partial.add_if(blanks > 0 && blanks < 2 * axes_, item, row);
      only_label.add_if(blanks == 2 * axes_ && has_label, item, row);
      if (blanks > 0) continue;
      has_any_label = has_any_label || has_label;
      unlabelled.add_if(!has_label, item, row);
      reversed.add_if(least_size < 0, item, row);
      empty.add_if(least_size == 0, item, row);
      rotated.add_if(has_rotation && is_turned(cell(kRotation, row)), item, row);
    }
  }
  const auto report = [&](const Fault& fault, std::string_view name, Severity severity,
                          std::string_view cause, std::string_view cure) {
    if (fault.count == 0) return;
    const std::string example = describe_row(fault.item, fault.row);
    problems.push_back(
        {name, severity, fault.count, example,
         concat(cause, ": ", example, " (", counted(fault.count, "row"), " in all); ", cure)});
  };
  report(partial, "incomplete_mark", Severity::error,
         is_boxes ? "a box is partly blank" : "a span is partly blank",
         "fill in the blank cells, or leave all of them blank to say that nothing was marked");
  if (is_boxes) {
    report(reversed, "negative_size", Severity::error, "a box has a negative width or height",
           is_size_[0] ? "if it was drawn backwards, use a view with min(x, x + width) AS x and "
                         "abs(width) AS width, and the same for y and height"
                       : "if the corners are swapped, use a view with min(xmin, xmax) and "
                         "max(xmin, xmax), and the same for y; if they are sizes, call the "
                         "columns width and height");
  } else {
    report(reversed, "end_before_start", Severity::error, "a span's end is before its start",
           "swap the two, or if the column holds a length, use a view with start + length AS end");
  }
  report(rotated, "rotated_box", Severity::error, "a box is rotated, and only upright ones compare",
         "leave such rows out, or use a view that gives the upright box around each, without the "
         "rotation column");
  report(empty, "empty_mark", Severity::warning,
         is_boxes ? "a box has no area, so only an equal one agrees with it"
                  : "a span is empty, so only an equal one agrees with it",
         is_boxes ? "leave out stray clicks"
                  : "end is the position after the last, so if yours is the last, add 1 in a view");
  report(only_label, "label_without_mark", Severity::warning,
         "a row with a label and no position counts as marking nothing",
         "fill in the position, or blank the label");
  if (has_any_label) {
    report(unlabelled, "missing_label", Severity::warning,
           "a mark has no label, which counts as a label of its own",
           "fill it in, or leave the row out");
  }
}

}  // namespace crowd::marks
