#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/packed_values.h"
#include "core/engine/relation.h"

namespace crowd {

// The rows of all groups, one after another, with group_key after the relation's own columns.
class RowSet {
 public:
  RowSet(const Relation& relation, Options options)
      : relation_(relation), options_(std::move(options)), width_(relation.columns.size()) {}
  RowSet(const RowSet&) = delete;
  RowSet& operator=(const RowSet&) = delete;

  // Opens the relation on one more group. If it is `one_of_many` and small, only its cells are
  // kept.
  void append(std::shared_ptr<const Result> result, Runtime& runtime, bool one_of_many = false) {
    std::unique_ptr<Rows> rows = result->rows(relation_, options_, runtime);
    if (one_of_many && rows->size() <= kMostPackedCells / width_) {
      pack(*rows, result->key.view());
      return;
    }
    packed_ = nullptr;
    const std::size_t end = size_ + rows->size();
    parts_.push_back({std::move(result), std::move(rows), size_, end});
    size_ = end;
  }

  const Options& options() const { return options_; }
  std::size_t size() const { return size_; }
  Value cell(std::size_t row, std::size_t column) {
    const Part& part = part_of(row);
    if (column == width_ && part.result) return part.result->key.view();
    return part.rows->cell(row - part.begin, column);
  }
  std::size_t run_end(std::size_t row, std::size_t column) {
    const Part& part = part_of(row);
    if (column == width_ && part.result) return part.end;
    return part.begin + part.rows->run_end(row - part.begin, column);
  }

 private:
  static constexpr std::size_t kMostPackedCells = 4096;
  static constexpr std::size_t kBytesPerPart = 1 << 16;

  // The rows of several groups, each with its group_key.
  struct PackedRows : Rows {
    std::size_t size() const override { return starts.size(); }
    Value cell(std::size_t row, std::size_t column) override {
      std::size_t at = starts[row];
      for (; column > 0; --column) cells.take(at);
      return cells.take(at);
    }

    PackedValues cells;
    std::vector<std::uint32_t> starts;
  };

  struct Part {
    std::shared_ptr<const Result> result;  // The rows point into it. Null for PackedRows.
    std::unique_ptr<Rows> rows;
    std::size_t begin;
    std::size_t end;
  };

  void pack(Rows& rows, const Value& key) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (packed_ == nullptr || packed_->cells.bytes() > kBytesPerPart) {
        parts_.push_back({nullptr, std::make_unique<PackedRows>(), size_, size_});
        packed_ = static_cast<PackedRows*>(parts_.back().rows.get());
      }
      packed_->starts.push_back(static_cast<std::uint32_t>(packed_->cells.bytes()));
      for (std::size_t at = 0; at < width_; ++at) packed_->cells.push_back(rows.cell(row, at));
      packed_->cells.push_back(key);
      parts_.back().end = ++size_;
    }
  }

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
  PackedRows* packed_ = nullptr;  // Those of the last part, if it is packed.
  std::size_t size_ = 0;
  std::size_t current_ = 0;
};

}  // namespace crowd
