#include "core/engine/runtime.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"

namespace crowd {

std::string over_memory_limit(double limit) {
  if (limit < kAddressableBytes) {
    return concat("over max_memory=", format_bytes(limit), "; raise max_memory");
  }
  return concat("over the ", format_bytes(limit),
                " that a 32-bit build can address; run the native 64-bit extension");
}

void Runtime::check_host() {
  if (thread_address() == owner_ && !stopping_) {
    work_ = 0;
    if (const auto now = Clock::now(); host_.interrupted && now >= next_poll_) {
      next_poll_ = now + host_.poll_interval;
      if (host_.interrupted()) stopping_ = true;
      if (host_.show_progress) host_.show_progress(share_done_);
    }
  }
  if (stopping_) throw Error("interrupted", ErrorCode::interrupted);
}

void Runtime::progress(double done, double total) {
  if (thread_address() == owner_ && total > 0) share_done_ = std::min(1.0, done / total);
  poll();
}

void Runtime::require_memory(double bytes, std::string_view purpose) const {
  if (bytes <= max_memory()) return;
  throw Error(
      concat(purpose, " needs about ", format_bytes(bytes), ", ", over_memory_limit(max_memory())),
      ErrorCode::over_limit);
}

void Runtime::parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count > 1 && host_.threads > 1 && !in_parallel_) {
    run_on_threads(count, task);
    return;
  }
  for (std::size_t index = 0; index < count; ++index) {
    poll();
    task(index);
  }
}

void Runtime::run_on_threads(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::condition_variable helper_finished;
  std::size_t finished = 0;
  std::exception_ptr first_failure;

  const auto guarded = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!first_failure) first_failure = std::current_exception();
      stopping_ = true;
    }
  };
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      poll();
      task(index);
    }
  };

  std::vector<std::thread> helpers;
  in_parallel_ = true;
  guarded([&] {
    try {
      while (helpers.size() + 1 < std::min<std::size_t>(host_.threads, count)) {
        helpers.emplace_back([&] {
          guarded(drain);
          const std::scoped_lock lock(mutex);
          ++finished;
          helper_finished.notify_one();
        });
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    drain();
    // Only this thread may ask the host, so it keeps polling until the helpers are done.
    for (;; poll()) {
      std::unique_lock lock(mutex);
      if (helper_finished.wait_for(lock, std::chrono::milliseconds(10),
                                   [&] { return finished == helpers.size(); })) {
        break;
      }
    }
  });
  for (std::thread& helper : helpers) helper.join();
  in_parallel_ = false;
  if (!first_failure) return;
  // A caller may recover from a failed task; after an interrupt the host says so again.
  stopping_ = false;
  std::rethrow_exception(first_failure);
}

}  // namespace crowd
