#include "extension/sqlite/host_lease.h"

#include <mutex>

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
// The host's table of functions, which SQLite's interface demands be global, and its guard.
SQLITE_EXTENSION_INIT1

namespace crowd {
namespace {

constinit std::mutex lease_mutex;
constinit std::size_t leases = 0;

}  // namespace
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

std::shared_ptr<const void> lease_host(const sqlite3_api_routines* api) {
  {
    const std::scoped_lock lock(lease_mutex);
    if (leases == 0) sqlite3_api = api;  // Otherwise other threads may be reading it.
    if (sqlite3_api != api) return nullptr;
    ++leases;
  }
  return {api, [](const void* /*api*/) {
            const std::scoped_lock lock(lease_mutex);
            --leases;
          }};
}

}  // namespace crowd
