#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/value.h"

namespace crowd {

std::uint64_t hash_bytes(std::string_view bytes);

// A 128-bit hash of a sequence of pieces. Stored models hold these, so the recipe must not change.
struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  Digest& add_bytes(std::string_view bytes);
  Digest& add(const Value& value);
  // For arrays of numbers, or of structs without padding.
  template <class T>
  Digest& add_array(std::span<const T> values) {
    return add_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  bool operator==(const Digest&) const = default;
};

}  // namespace crowd
