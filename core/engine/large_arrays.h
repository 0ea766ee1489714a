#pragma once

#include <algorithm>
#include <cstddef>

#include "core/engine/runtime.h"
#include "core/port/memory.h"

namespace crowd {

template <class Vector>
void reserve_large(Vector& values, std::size_t size) {
  if (size <= values.capacity()) return;
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(typename Vector::value_type));
}

// values.assign(size, {}), but interruptible: touching hundreds of fresh megabytes is slow.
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
