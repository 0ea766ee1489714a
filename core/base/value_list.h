#pragma once

#include <cstring>
#include <vector>

#include "core/base/value.h"
#include "core/port/cpu.h"

namespace crowd {

// Values that own their bytes, packed: nine bytes for a number. Growing the list invalidates
// the Values that were read from it.
class ValueList {
 public:
  std::size_t size() const { return types_.size(); }
  bool empty() const { return types_.empty(); }

  Value operator[](std::size_t index) const {
    const ValueType type = types_[index];
    if (type < ValueType::text) return {type, payloads_[index]};
    const char* const record = &bytes_[payloads_[index]];
    std::uint32_t length = 0;
    std::memcpy(&length, record, sizeof length);
    return {type, std::string_view(record + sizeof length, length)};
  }

  void push_back(const Value& value) {
    payloads_.push_back(value.has_bytes() ? store(value.bytes()) : value.bits_);
    types_.push_back(value.type());
  }

  void reserve(std::size_t count) {
    payloads_.reserve(count);
    types_.reserve(count);
  }

  // Reading text takes two dependent loads. Prefetch the entry first, and its bytes later.
  void prefetch_entry(std::size_t index) const {
    prefetch_read(&payloads_[index]);
    prefetch_read(&types_[index]);
  }
  void prefetch_bytes(std::size_t index) const {
    if (types_[index] >= ValueType::text) prefetch_read(&bytes_[payloads_[index]]);
  }

  bool operator==(const ValueList&) const = default;

 private:
  std::uint64_t store(std::string_view bytes) {
    const std::size_t offset = bytes_.size();
    const auto length = static_cast<std::uint32_t>(bytes.size());
    const char* const prefix = reinterpret_cast<const char*>(&length);
    bytes_.insert(bytes_.end(), prefix, prefix + sizeof length);
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return offset;
  }

  std::vector<std::uint64_t> payloads_;  // A number's bits, or an offset into bytes_.
  std::vector<ValueType> types_;
  std::vector<char> bytes_;
};

// One value that owns its bytes.
class OwnedValue {
 public:
  explicit OwnedValue(const Value& value = {})
      : shape_(value), bytes_(value.has_bytes() ? value.bytes() : std::string_view()) {}

  Value view() const {
    if (!shape_.has_bytes()) return shape_;
    return shape_.is_text() ? Value(bytes_) : Value::blob(bytes_);
  }
  bool operator==(const OwnedValue& other) const { return view() == other.view(); }

 private:
  Value shape_;  // Its view of the bytes is never read.
  std::string bytes_;
};

}  // namespace crowd
