#include "core/engine/large_arrays.h"

#include <sys/mman.h>

#include <memory>

namespace crowd {

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  // Only whole huge pages inside the array, so that the host's own memory is not affected.
  if (bytes < 2 * kHugePage || std::align(kHugePage, kHugePage, memory, bytes) == nullptr) return;
  madvise(memory, bytes - (bytes % kHugePage), MADV_HUGEPAGE);  // A refusal costs only speed.
#endif
}

}  // namespace crowd
