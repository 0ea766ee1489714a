// The calls into the operating system.

#ifdef __linux__
#include <sched.h>
#include <sys/mman.h>
#endif

#include <algorithm>
#include <memory>
#include <thread>

#include "core/port/cpu.h"
#include "core/port/memory.h"

namespace crowd {

unsigned available_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  // Only whole huge pages inside the array, so that the host's own memory is not affected.
  if (bytes < 2 * kHugePage || std::align(kHugePage, kHugePage, memory, bytes) == nullptr) return;
  madvise(memory, bytes - (bytes % kHugePage), MADV_HUGEPAGE);  // A refusal costs only speed.
#endif
}

}  // namespace crowd
