#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crowd {

enum class ValueType : std::uint8_t { null, integer, real, text, blob };

// One SQL value. Text and blobs are views: the bytes belong to someone else.
class Value {
 public:
  constexpr Value() = default;
  template <std::integral Integer>
  constexpr Value(Integer value)
      : type_(ValueType::integer), bits_(static_cast<std::uint64_t>(value)) {}
  constexpr Value(double value)
      : type_(ValueType::real), bits_(std::bit_cast<std::uint64_t>(value)) {}
  constexpr Value(std::string_view text)
      : type_(ValueType::text), bits_(text.size()), data_(text.data()) {}
  constexpr Value(const char* text) : Value(std::string_view(text)) {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  static constexpr Value blob(std::string_view bytes) { return {ValueType::blob, bytes}; }
  // NULL for empty text.
  static constexpr Value text_or_null(std::string_view text) {
    return text.empty() ? Value() : Value(text);
  }

  ValueType type() const { return type_; }
  bool is_null() const { return type_ == ValueType::null; }
  bool is_text() const { return type_ == ValueType::text; }
  bool is_number() const { return type_ == ValueType::integer || type_ == ValueType::real; }
  bool has_bytes() const { return type_ >= ValueType::text; }

  // Each is valid only for a value of its type; real() also converts an integer.
  std::int64_t integer() const { return static_cast<std::int64_t>(bits_); }
  double real() const {
    return type_ == ValueType::real ? std::bit_cast<double>(bits_) : static_cast<double>(integer());
  }
  std::string_view bytes() const { return {data_, static_cast<std::size_t>(bits_)}; }

  // The same text or blob, read from a copy of its bytes.
  Value with_bytes_at(const char* copy) const { return {type_, std::string_view(copy, bits_)}; }

  // The same type and the same bits.
  bool operator==(const Value& other) const {
    return type_ == other.type_ && bits_ == other.bits_ &&
           (!has_bytes() || bytes() == other.bytes());
  }

 private:
  friend class ValueList;
  constexpr Value(ValueType type, std::string_view bytes)
      : type_(type), bits_(bytes.size()), data_(bytes.data()) {}
  constexpr Value(ValueType type, std::uint64_t bits) : type_(type), bits_(bits) {}

  ValueType type_ = ValueType::null;
  std::uint64_t bits_ = 0;  // The number, or the count of bytes.
  const char* data_ = nullptr;
};

}  // namespace crowd
