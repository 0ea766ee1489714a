// The linker's --wrap sends this program's calls of malloc here: those of operator new below, and
// of Eigen. So do the test's calls of SQLite, which tells the test's allocations from
// the extension's. The extension calls SQLite through a table, so its calls are not wrapped.

#include "tests/host/failing_allocator.h"

#include <malloc.h>
#include <sqlite3.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace crowd::test {
namespace {

struct State {
  std::atomic<bool> armed = false;
  std::atomic<bool> inside_sqlite = false;
  std::atomic<long> requests = 0;
  std::atomic<long> live = 0;
  std::atomic<long> bytes = 0;  // Of the extension's heap.
  std::atomic<long> peak = 0;
  Failure failure{};
  sqlite3_mem_methods sqlite{};
};

State& state() {
  static constinit State only;
  return only;
}

bool refuses(Heap heap) {
  State& now = state();
  if (!now.armed || heap != now.failure.heap) return false;
  if (heap == Heap::extension && !now.inside_sqlite) return false;
  const long request = now.requests++;
  return now.failure.lasting ? request >= now.failure.first : request == now.failure.first;
}

void* counted(void* block) {
  if (block != nullptr) ++state().live;
  return block;
}

// `sign` is 1 for a block that was taken, and -1 for one that is about to be given back.
void* weighed(void* block, long sign) {
  State& now = state();
  const long bytes = now.bytes += sign * static_cast<long>(malloc_usable_size(block));
  if (bytes > now.peak) now.peak = bytes;
  return block;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

template <class Call>
int inside_sqlite(const Call& call) {
  if (!state().armed) return call();
  state().inside_sqlite = true;
  const int code = call();
  state().inside_sqlite = false;
  return code;
}

}  // namespace

void watch_sqlite_allocator() {
  if (state().sqlite.xMalloc != nullptr) return;
  sqlite3_shutdown();
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &state().sqlite);
  sqlite3_mem_methods watched = state().sqlite;
  watched.xMalloc = [](int size) {
    return refuses(Heap::sqlite) ? nullptr : counted(state().sqlite.xMalloc(size));
  };
  watched.xRealloc = [](void* block, int size) {
    return refuses(Heap::sqlite) ? nullptr : state().sqlite.xRealloc(block, size);
  };
  watched.xFree = [](void* block) {
    --state().live;
    state().sqlite.xFree(block);
  };
  sqlite3_config(SQLITE_CONFIG_MALLOC, &watched);
  sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
}

void arm(const Failure& failure) {
  state().failure = failure;
  state().requests = 0;
  state().armed = true;
}

long disarm() {
  state().armed = false;
  return state().requests;
}

long live_blocks() { return state().live; }

long peak_bytes_of(const std::function<void()>& body) {
  const long before = state().peak = state().bytes.load();
  body();
  return state().peak - before;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

void* __real_malloc(std::size_t);
void* __real_calloc(std::size_t, std::size_t);
void* __real_realloc(void*, std::size_t);
void* __real_aligned_alloc(std::size_t, std::size_t);
void __real_free(void*);
int __real_sqlite3_step(sqlite3_stmt*);
int __real_sqlite3_prepare_v2(sqlite3*, const char*, int, sqlite3_stmt**, const char**);
int __real_sqlite3_open(const char*, sqlite3**);

void* __wrap_malloc(std::size_t size) {
  return refuses(Heap::extension) ? nullptr : counted(weighed(__real_malloc(size), 1));
}
void* __wrap_calloc(std::size_t count, std::size_t size) {
  return refuses(Heap::extension) ? nullptr : counted(weighed(__real_calloc(count, size), 1));
}
void* __wrap_realloc(void* block, std::size_t size) {
  if (block == nullptr) return __wrap_malloc(size);
  return refuses(Heap::extension) ? nullptr : weighed(__real_realloc(weighed(block, -1), size), 1);
}
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t size) {
  return refuses(Heap::extension) ? nullptr
                                  : counted(weighed(__real_aligned_alloc(alignment, size), 1));
}
void __wrap_free(void* block) {
  if (block != nullptr) --state().live;
  __real_free(weighed(block, -1));
}
int __wrap_sqlite3_step(sqlite3_stmt* statement) {
  return inside_sqlite([&] { return __real_sqlite3_step(statement); });
}
int __wrap_sqlite3_prepare_v2(sqlite3* db, const char* sql, int size, sqlite3_stmt** statement,
                              const char** tail) {
  return inside_sqlite([&] { return __real_sqlite3_prepare_v2(db, sql, size, statement, tail); });
}
int __wrap_sqlite3_open(const char* path, sqlite3** db) {
  return inside_sqlite([&] { return __real_sqlite3_open(path, db); });
}
}

}  // namespace crowd::test

void* operator new(std::size_t size) {
  return crowd::test::or_throw(crowd::test::__wrap_malloc(size));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return crowd::test::__wrap_malloc(size);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  return crowd::test::or_throw(
      crowd::test::__wrap_aligned_alloc(unit, (size + unit - 1) / unit * unit));
}
void* operator new[](std::size_t size) { return operator new(size); }

void operator delete(void* block) noexcept { crowd::test::__wrap_free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*unit*/) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*unit*/) noexcept {
  operator delete(block);
}
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t /*size*/) noexcept { operator delete(block); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
