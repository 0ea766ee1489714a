#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/engine/relation.h"

namespace crowd {

// The rows of all groups, one after another, with group_key after the relation's own columns.
class RowSet {
 public:
  RowSet(const Relation& relation, Options options)
      : relation_(relation), options_(std::move(options)), width_(relation.columns.size()) {}
  RowSet(const RowSet&) = delete;
  RowSet& operator=(const RowSet&) = delete;

  // Opens the relation on one more group.
  void append(std::unique_ptr<const Result>&& result, Runtime& runtime) {
    std::unique_ptr<Rows> rows = result->rows(relation_, options_, runtime);
    const std::size_t end = size_ + rows->size();
    parts_.push_back({std::move(result), std::move(rows), size_, end});
    size_ = end;
  }

  const Options& options() const { return options_; }
  std::size_t size() const { return size_; }
  Value cell(std::size_t row, std::size_t column) {
    const Part& part = part_of(row);
    return column < width_ ? part.rows->cell(row - part.begin, column) : part.result->key.view();
  }
  std::size_t run_end(std::size_t row, std::size_t column) {
    const Part& part = part_of(row);
    return column < width_ ? part.begin + part.rows->run_end(row - part.begin, column) : part.end;
  }

 private:
  struct Part {
    std::unique_ptr<const Result> result;  // The rows point into it.
    std::unique_ptr<Rows> rows;
    std::size_t begin;
    std::size_t end;
  };

  const Part& part_of(std::size_t row) {
    if (row < parts_[current_].begin || row >= parts_[current_].end) {
      current_ = std::ranges::upper_bound(parts_, row, {}, &Part::end) - parts_.begin();
    }
    return parts_[current_];
  }

  const Relation& relation_;
  Options options_;
  std::size_t width_;
  std::vector<Part> parts_;
  std::size_t size_ = 0;
  std::size_t current_ = 0;
};

}  // namespace crowd
