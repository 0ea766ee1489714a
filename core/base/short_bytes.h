#pragma once

#include <cstring>
#include <string_view>

// memcpy and memcmp for keys. Most are so short that two overlapping words beat a call.
namespace crowd {

inline void copy_bytes(char* to, std::string_view from) {
  const auto copy_ends = [&]<std::size_t Word>() {
    std::memcpy(to, from.data(), Word);
    std::memcpy(to + from.size() - Word, from.data() + from.size() - Word, Word);
  };
  if (from.size() >= 8 && from.size() <= 16) {
    copy_ends.operator()<8>();
  } else if (from.size() >= 4 && from.size() < 8) {
    copy_ends.operator()<4>();
  } else if (from.size() == 1) {
    *to = from.front();
  } else {
    std::memcpy(to, from.data(), from.size());
  }
}

inline bool same_bytes(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  const auto same_ends = [&]<std::size_t Word>() {
    return std::memcmp(left.data(), right.data(), Word) == 0 &&
           std::memcmp(left.data() + size - Word, right.data() + size - Word, Word) == 0;
  };
  if (size != right.size()) return false;
  if (size >= 8 && size <= 16) return same_ends.operator()<8>();
  if (size >= 4 && size < 8) return same_ends.operator()<4>();
  return size == 1 ? left.front() == right.front() : left == right;
}

}  // namespace crowd
