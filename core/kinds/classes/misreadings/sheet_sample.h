#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/engine/source_table.h"
#include "core/ingest/interner.h"

namespace crowd {

// The first rows of a sheet, from which its shape and its derived columns are judged.
class SheetSample {
 public:
  static constexpr std::uint32_t kGap = 0;
  using Columns = std::span<const std::size_t>;

  SheetSample(std::span<const std::string> names, const ValueList& missing);

  // Does nothing once the sample is full. `id` is the row's own name.
  void add(const Value& id, Row cells) {
    if (ids_.size() < kMostCells || rows() < kFewestRows) add_row(id, cells);
  }

  std::span<const std::string> names() const { return names_; }
  std::size_t rows() const { return ids_.size() / names_.size(); }
  std::vector<std::size_t> filled_columns() const;
  // Whether at least half of the columns have a label that another has, as votes would.
  bool share_labels(Columns columns) const;
  // Equal labels have equal ids. Blanks and placeholders are kGap.
  std::uint32_t id(std::size_t row, std::size_t column) const {
    return ids_[(row * names_.size()) + column];
  }
  // NaN for a gap or text.
  double number(std::size_t row, std::size_t column) const { return numbers_[id(row, column)]; }

  // Counts the pairs within sets of cells, and those that agree.
  struct Pairs {
    double all = 0;
    double agreeing = 0;
    void add(std::vector<std::uint32_t> ids);
    double share() const { return all > 0 ? agreeing / all : 0; }
  };
  // The row's ids in these columns, without gaps.
  std::vector<std::uint32_t> row_ids(std::size_t row, Columns columns) const;

 private:
  static constexpr std::size_t kMostCells = 20000;
  static constexpr std::size_t kFewestRows = 20;

  void add_row(const Value& id, Row cells);

  std::span<const std::string> names_;
  Interner missing_;
  Interner labels_;
  std::vector<double> numbers_;  // By id.
  std::vector<std::uint32_t> ids_;
};

}  // namespace crowd
