#pragma once

#include <cstdint>
#include <functional>
#include <limits>

// Stands between the heap and both SQLite and the extension, to count blocks and to refuse some.
namespace crowd::test {

enum class Heap : std::uint8_t { sqlite, extension };

constexpr long kNever = std::numeric_limits<long>::max();

struct Failure {
  Heap heap;
  long first;    // Allocations count from 0.
  bool lasting;  // Whether all later ones fail too.
};

// Call it while no connection is open. It also turns off SQLite's lookaside pool, which would hide
// most allocations.
void watch_sqlite_allocator();

// The test's own allocations are never refused.
void arm(const Failure& failure);
// Returns how many allocations were asked for.
long disarm();

long live_blocks();

// The most that `body` adds to the heap at any moment, apart from SQLite's. For one thread.
long peak_bytes_of(const std::function<void()>& body);

}  // namespace crowd::test
