#pragma once

#include <cerrno>

namespace crowd {

#ifdef __x86_64__
// Clang flattens one level only, and the calls below it would return vectors in other registers
// than their caller reads. Its ordinary inliner knows that.
template <class Kernel>
#ifndef __clang__
[[gnu::flatten]]
#endif
[[gnu::target("avx2")]] void run_with_avx2(const Kernel& kernel) {
  kernel();
}
#endif

// Runs `kernel`, and all that it inlines, compiled for the widest vectors that this CPU has.
// Nothing is contracted or reordered, so every CPU gives the same bits.
template <class Kernel>
void run_vectorised(const Kernel& kernel) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    run_with_avx2(kernel);
    return;
  }
#endif
  kernel();
}

// Start loading an address into the cache. Unless they are inlined, GCC drops the calls.
[[gnu::always_inline]] inline void prefetch_read(const void* address) {
  __builtin_prefetch(address);
}
[[gnu::always_inline]] inline void prefetch_write(const void* address) {
  __builtin_prefetch(address, 1);
}

// An address that differs between running threads. Where it can, it reads a register, which is
// cheaper in an inner loop than the call behind std::this_thread::get_id().
inline const void* thread_address() {
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
  return __builtin_thread_pointer();
#else
  return &errno;
#endif
}

// The cores that this process may use.
unsigned available_cores();

}  // namespace crowd
