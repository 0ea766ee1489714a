// The calls into the operating system.

#ifdef __linux__
#include <sched.h>
#include <sys/mman.h>
#endif
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <cstdio>
#include <memory>
#include <thread>

#include "core/port/cpu.h"
#include "core/port/memory.h"
#include "core/port/terminal.h"

namespace crowd {

#ifdef CROWD_AVX2
// __builtin_cpu_supports needs a run-time library that not every toolchain has.
bool detect_avx2() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & bit_OSXSAVE) == 0) return false;
  constexpr unsigned kSseAndAvxState = 6;
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  if ((eax & kSseAndAvxState) != kSseAndAvxState) return false;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_AVX2) != 0;
}
#endif

bool stderr_is_terminal() {
#ifdef _WIN32
  return _isatty(_fileno(stderr)) != 0;
#else
  return isatty(STDERR_FILENO) != 0;
#endif
}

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

void discard_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t kLargestPage = 64 << 10;
  if (std::align(kLargestPage, kLargestPage, memory, bytes) == nullptr) return;
  madvise(memory, bytes - (bytes % kLargestPage), MADV_DONTNEED);
#endif
}

}  // namespace crowd
