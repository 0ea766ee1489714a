#pragma once

#include <array>
#include <optional>

#include "core/kinds/marks/marks.h"

namespace crowd::marks {

// The marks in the rows of a source or of its gold, whichever columns they come in.
class GeometryColumns {
 public:
  // Throws if a box's columns are not all there.
  GeometryColumns(const Answers& answers, bool is_boxes, bool is_gold);

  bool has_labels() const { return !rows_.columns[label_].empty(); }
  // Lists what is wrong with the rows.
  void check(InputProblems& problems, Runtime& runtime) const;
  // None for a row that says "saw it, marked nothing".
  std::optional<Mark> mark(std::uint32_t row) const;
  // As the row states them, since adding an edge and taking it off again may round.
  std::array<double, 2> sizes(std::uint32_t row) const;

 private:
  double size(std::uint32_t row, std::size_t axis) const;
  double cell(std::size_t field, std::uint32_t row) const { return rows_.numbers[field][row]; }
  std::string describe_row(ItemId item, std::uint32_t row) const;

  const Answers& answers_;
  const AnswerRows& rows_;
  bool is_gold_;
  std::size_t axes_;
  std::size_t label_;
  std::array<std::size_t, 2> low_{}, far_{};  // Fields.
  std::array<bool, 2> is_size_{};             // Whether the far one is a size, and not an edge.
};

}  // namespace crowd::marks
