#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/base/short_bytes.h"
#include "core/ingest/interner.h"

namespace crowd {

// Copies of a few rows, column after column, which wait to be interned together. It starts small:
// with by=, a source may have a batch for every few rows.
class ValueBatch {
 public:
  explicit ValueBatch(std::size_t columns) : columns_(columns) {}

  static std::size_t size_of(const Value& value) {
    return value.has_bytes() ? value.bytes().size() : 0;
  }

  std::size_t rows() const { return waiting_; }
  std::span<const Value> column(std::size_t at) const {
    return std::span(values_).subspan(at * capacity_, waiting_);
  }
  // For one more row, whose cells have so many bytes.
  bool has_room(std::size_t bytes) const {
    return waiting_ < capacity_ && used_bytes_ + bytes <= bytes_.size();
  }
  // Drops the rows, and makes room for such a row. `rows_seen` is how many there have been.
  void restart(std::size_t bytes, std::uint64_t rows_seen) {
    const std::size_t bytes_wanted = waiting_ < capacity_ ? 2 * (used_bytes_ + bytes) : bytes;
    waiting_ = 0;
    used_bytes_ = 0;
    if (capacity_ < Interner::kBatch && rows_seen >= 4 * capacity_) {
      capacity_ = std::clamp<std::size_t>(4 * capacity_, 8, Interner::kBatch);
      values_.resize(columns_ * capacity_);
    }
    const std::size_t room = std::max(bytes, std::min<std::size_t>(bytes_wanted, 1 << 16));
    if (room > bytes_.size()) bytes_.resize(room);
  }

  // Integers and text are rebuilt: copying a value whose fields were just written stalls the CPU.
  [[gnu::always_inline]] void hold(std::size_t column, const Value& value) {
    Value& held = values_[(column * capacity_) + waiting_];
    if (value.type() == ValueType::integer) {
      held = value.integer();
      return;
    }
    if (size_of(value) == 0) {
      held = value.has_bytes() ? value.with_bytes_at("") : value;
      return;
    }
    char* const copy = &bytes_[used_bytes_];
    copy_bytes(copy, value.bytes());
    used_bytes_ += value.bytes().size();
    held = value.with_bytes_at(copy);
  }
  void end_row() { ++waiting_; }

 private:
  std::size_t columns_;
  std::vector<Value> values_;
  std::vector<char> bytes_;
  std::size_t capacity_ = 0;
  std::size_t waiting_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace crowd
