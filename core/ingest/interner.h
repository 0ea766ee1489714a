#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/base/value_list.h"
#include "core/engine/runtime.h"
#include "core/port/cpu.h"

namespace crowd {

// Numbers distinct values in the order of their arrival. Small integers are looked up in an array
// and the rest in an open-addressing table.
class Interner {
 public:
  static constexpr std::uint32_t kAbsent = ~std::uint32_t{0};
  static constexpr std::size_t kBatch = 128;

  std::uint32_t intern(const Value& value);
  // At most kBatch values at once, so that their cache misses overlap.
  void intern(std::span<const Value> batch, std::uint32_t* ids, Runtime& runtime);
  std::uint32_t find(const Value& value) const;
  // For a value that will be interned soon, so that its cache miss overlaps the caller's work.
  [[gnu::always_inline]] void prefetch(const Value& value) const {
    if (is_direct(value)) prefetch_read(&direct_[value.integer()]);
  }

  std::size_t size() const { return values_.size(); }
  const ValueList& values() const { return values_; }
  // Leaves the interner empty.
  ValueList release() { return std::move(std::exchange(*this, {}).values_); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = kAbsent;
  };

  bool is_direct(const Value& value) const {
    return value.type() == ValueType::integer &&
           static_cast<std::uint64_t>(value.integer()) < direct_.size();
  }
  std::size_t locate(const Value& value, std::uint32_t hash) const;
  std::uint32_t add(const Value& value);
  std::uint32_t intern_direct(const Value& value);
  std::uint32_t intern_hashed(const Value& value, std::uint32_t hash);
  void make_room(std::size_t arriving, Runtime* runtime);

  ValueList values_;
  std::vector<std::uint32_t> direct_;
  std::vector<Slot> slots_;
  std::size_t hashed_ = 0;
  std::uint64_t largest_integer_ = 0;  // Of those that could ever be direct.
};

}  // namespace crowd
