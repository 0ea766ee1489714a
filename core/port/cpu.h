#pragma once

#include <cerrno>

namespace crowd {

// GCC for Windows does not align the stack for AVX.
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define CROWD_AVX2

// Whether the CPU has AVX2 and the system saves its registers.
bool detect_avx2();

inline bool has_avx2() {
  static const bool present = detect_avx2();
  return present;
}

template <class Kernel>
[[gnu::flatten, gnu::target("avx2")]] void run_with_avx2(const Kernel& kernel) {
  kernel();
}
#endif

// GCC inlines all that a kernel calls, but Clang only what carries this mark and what that calls.
// Every function that returns a vector needs it: if called, it would use other registers than its
// AVX2 caller reads.
#if defined(CROWD_AVX2) && defined(__clang__)
#define CROWD_KERNEL __attribute__((always_inline, flatten))
#else
#define CROWD_KERNEL
#endif

// Runs `kernel`, and all that it inlines, compiled for the widest vectors that this CPU has.
// Nothing is contracted or reordered, so every CPU gives the same bits. Every 64-bit ARM has NEON,
// so there the plain call is the vector path, with two registers to a vector.
template <class Kernel>
void run_vectorised(const Kernel& kernel) {
#ifdef CROWD_AVX2
  if (has_avx2()) {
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
