#pragma once

#include <memory>
#include <vector>

#include "core/base/value_list.h"
#include "extension/table/relation.h"

namespace crowd {

// The rows of all groups, one after another, with group_key after the relation's own columns.
class RowSet {
 public:
  // `owner` keeps alive whatever the rows point to.
  RowSet(const Relation& relation, Options options, std::shared_ptr<const void> owner)
      : owner_(std::move(owner)), options_(std::move(options)), width_(relation.columns.size()) {}

  void append(OwnedValue group_key, std::unique_ptr<Rows> rows);

  const Options& options() const { return options_; }
  std::size_t size() const { return size_; }
  Value cell(std::size_t row, std::size_t column) {
    const Part& part = part_of(row);
    return column < width_ ? part.rows->cell(row - part.begin, column) : part.key.view();
  }
  std::size_t run_end(std::size_t row, std::size_t column) {
    const Part& part = part_of(row);
    return column < width_ ? part.begin + part.rows->run_end(row - part.begin, column) : part.end;
  }

 private:
  struct Part {
    OwnedValue key;
    std::unique_ptr<Rows> rows;
    std::size_t begin;
    std::size_t end;
  };

  const Part& part_of(std::size_t row) {
    if (row < parts_[current_].begin || row >= parts_[current_].end) seek(row);
    return parts_[current_];
  }
  void seek(std::size_t row);

  std::shared_ptr<const void> owner_;
  Options options_;
  std::size_t width_;
  std::vector<Part> parts_;
  std::size_t size_ = 0;
  std::size_t current_ = 0;
};

}  // namespace crowd
