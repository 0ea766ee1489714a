#pragma once

#include <cstddef>
#include <limits>
#include <new>
#include <vector>

namespace crowd {

// With 32-bit sizes, an array within this many bytes cannot overflow its count or its indices.
inline constexpr double kAddressableBytes =
    sizeof(std::size_t) < 8 ? 0x1p31 : std::numeric_limits<double>::infinity();

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  CacheLineAllocator() = default;
  template <class Other>
  explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kLine)); }
  void deallocate(T* values, std::size_t /*count*/) { operator delete(values, kLine); }
  bool operator==(const CacheLineAllocator&) const = default;
};

// For tables read by wide loads, which cost double where they straddle two cache lines.
template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

// Asks the system to back a large, untouched array with huge pages, which saves page faults and
// makes random access cheaper. Small arrays are left alone.
void prefer_huge_pages(void* memory, std::size_t bytes);

// Lets the system take back the pages of a large range whose contents are needed no more.
void discard_pages(void* memory, std::size_t bytes);

}  // namespace crowd
