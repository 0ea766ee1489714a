#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <thread>

#include "core/port/cpu.h"
#include "core/port/memory.h"

namespace crowd {

// The caller's limits and callbacks. The callbacks run only on the thread that made the Runtime.
struct Host {
  std::function<bool()> interrupted = nullptr;
  std::function<void(double share_done)> show_progress = nullptr;
  unsigned threads = 1;
  double max_memory = std::numeric_limits<double>::infinity();
  std::chrono::milliseconds poll_interval{20};
};

// How the refusal of a need over `limit` ends: the limit, and the cure.
std::string over_memory_limit(double limit);

// Cancellation, the memory limit and parallel loops for one computation.
class Runtime {
 public:
  explicit Runtime(Host host = {}) : host_(std::move(host)) {}

  // Throws once the host has asked to stop. Any thread may call it, and long loops must. `work` is
  // roughly the number of operations since the last call: small amounts are only added up, so that
  // the call is cheap enough for every step of a loop. Leave it out after a large or unknown
  // amount.
  void poll(std::size_t work = kWorkPerCheck) {
    if (thread_address() != owner_) {
      if (stopping_.load(std::memory_order_relaxed)) check_host();
    } else {
      work_ += kWorkPerCall + work;
      if (work_ >= kWorkPerCheck) check_host();
    }
  }
  // Polls, and moves the progress bar.
  void progress(double done, double total);

  const Host& host() const { return host_; }
  double max_memory() const { return std::min(host_.max_memory, kAddressableBytes); }
  // Refuses `bytes` for `purpose` if they exceed max_memory. Call it before allocating.
  void require_memory(double bytes, std::string_view purpose) const;

  // Runs task(0) ... task(count - 1) in any order, polling before each. For results that do not
  // depend on the thread count, split the work by the data alone, give each task its own output
  // and combine those in order. All threads are joined on return, also when a task throws. A loop
  // inside a task runs on that task's thread.
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

  // parallel_for over [0, size) in pieces of `chunk`: body(begin, end).
  template <class Body>
  void parallel_chunks(std::size_t size, std::size_t chunk, const Body& body) {
    parallel_for((size + chunk - 1) / chunk, [&](std::size_t index) {
      body(index * chunk, std::min(size, (index + 1) * chunk));
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::size_t kWorkPerCheck = 1 << 15;
  static constexpr std::size_t kWorkPerCall = 8;

  void check_host();
  void run_on_threads(std::size_t count, const std::function<void(std::size_t)>& task);

  // Only the owner counts work. host_ keeps the count off the cache line that other threads read.
  std::size_t work_ = 0;
  Host host_;
  const void* owner_ = thread_address();
  Clock::time_point next_poll_ = Clock::now() + host_.poll_interval;
  double share_done_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> in_parallel_ = false;
};

}  // namespace crowd
