#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "core/base/value.h"

namespace crowd {

// Values in few bytes, to be read in order: one byte for NULL or a small integer.
class PackedValues {
 public:
  std::size_t bytes() const { return bytes_.size(); }

  void push_back(const Value& value) {
    // There may be very many short lists, so they grow by less than a vector would.
    const std::size_t needed =
        bytes() + kLongestHead + (value.has_bytes() ? value.bytes().size() : 0);
    if (needed > bytes_.capacity()) bytes_.reserve(needed + (needed / 4) + 16);
    const bool is_integer = value.type() == ValueType::integer;
    if (is_integer && value.integer() >= 0 && value.integer() < 256 - kFirstSmall) {
      put_byte(kFirstSmall + value.integer());
      return;
    }
    put_byte(static_cast<std::uint64_t>(value.type()));
    if (is_integer) {
      put_number(value.integer());
    } else if (value.has_bytes()) {
      put_number(value.bytes().size());
      bytes_.insert(bytes_.end(), value.bytes().begin(), value.bytes().end());
    } else if (!value.is_null()) {
      const double real = value.real();
      bytes_.resize(bytes() + sizeof real);
      std::memcpy(&bytes_[bytes() - sizeof real], &real, sizeof real);
    }
  }

  // The value that starts at `at`, which moves on to the next. It lasts until the list grows.
  Value take(std::size_t& at) const {
    const auto head = static_cast<std::uint8_t>(bytes_[at++]);
    if (head >= kFirstSmall) return std::int64_t{head} - kFirstSmall;
    const auto type = static_cast<ValueType>(head);
    if (type == ValueType::null) return {};
    if (type == ValueType::integer) return static_cast<std::int64_t>(take_number(at));
    if (type == ValueType::real) {
      double real = 0;
      std::memcpy(&real, &bytes_[at], sizeof real);
      at += sizeof real;
      return real;
    }
    const auto length = static_cast<std::size_t>(take_number(at));
    const std::string_view text(bytes_.data() + at, length);
    at += length;
    return type == ValueType::text ? Value(text) : Value::blob(text);
  }

 private:
  static constexpr std::uint8_t kFirstSmall = 8;  // Lower first bytes are a ValueType.
  static constexpr std::size_t kLongestHead = 11;

  void put_byte(std::uint64_t byte) { bytes_.push_back(static_cast<char>(byte)); }
  // Seven bits a byte.
  void put_number(std::uint64_t number) {
    for (; number >= 128; number >>= 7) put_byte(number | 128);
    put_byte(number);
  }
  std::uint64_t take_number(std::size_t& at) const {
    std::uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t byte = static_cast<std::uint8_t>(bytes_[at++]);
      number |= (byte & 127) << shift;
      if (byte < 128) return number;
    }
  }

  std::vector<char> bytes_;
};

}  // namespace crowd
