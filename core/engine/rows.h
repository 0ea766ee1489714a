#pragma once

#include <initializer_list>
#include <memory>
#include <utility>

#include "core/base/value_list.h"

namespace crowd {

// The rows of one relation for one group. Only one cursor reads them.
class Rows {
 public:
  virtual ~Rows() = default;

  virtual std::size_t size() const = 0;
  // The view must last until the next call.
  virtual Value cell(std::size_t row, std::size_t column) = 0;
  // The first later row that may differ in this key column. Lookups skip such runs at once.
  virtual std::size_t run_end(std::size_t row, std::size_t /*column*/) const { return row + 1; }
};

// Rows that are written out in full, for small results.
class ListedRows : public Rows {
 public:
  // Copies the cells.
  void add(std::initializer_list<Value> cells) {
    width_ = cells.size();
    for (const Value& cell : cells) cells_.push_back(cell);
  }

  std::size_t size() const override { return cells_.size() / width_; }
  Value cell(std::size_t row, std::size_t column) override {
    return cells_[(row * width_) + column];
  }

 private:
  ValueList cells_;
  std::size_t width_ = 1;
};

// Rows whose cells come from `cell(row, column)` when they are asked for.
template <class Cell>
std::unique_ptr<Rows> computed_rows(std::size_t size, Cell cell) {
  class Computed : public Rows {
   public:
    Computed(std::size_t count, Cell compute) : size_(count), cell_(std::move(compute)) {}
    std::size_t size() const override { return size_; }
    Value cell(std::size_t row, std::size_t column) override { return cell_(row, column); }

   private:
    std::size_t size_;
    Cell cell_;
  };
  return std::make_unique<Computed>(size, std::move(cell));
}

}  // namespace crowd
