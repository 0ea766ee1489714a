#pragma once

#include <algorithm>
#include <cstddef>

#include "core/engine/runtime.h"

namespace crowd {

// Asks the system to back a large, untouched array with huge pages, which saves page faults and
// makes random access cheaper. Small arrays are left alone.
void prefer_huge_pages(void* memory, std::size_t bytes);

template <class Vector>
void reserve_large(Vector& values, std::size_t size) {
  if (size <= values.capacity()) return;
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(typename Vector::value_type));
}

// values.assign(size, {}) with polls: touching a few hundred fresh megabytes takes too long
// without.
template <class Vector>
void assign_zeros(Vector& values, std::size_t size, Runtime& runtime) {
  constexpr std::size_t kPiece = 1 << 18;
  values.clear();
  reserve_large(values, size);
  while (values.size() < size) {
    if (!values.empty()) runtime.poll();
    values.resize(std::min(size, values.size() + kPiece));
  }
}

}  // namespace crowd
