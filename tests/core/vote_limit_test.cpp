// The one limit that SQL cannot reach in a test; tests/sql/test_limits.py has the others.

#include <doctest/doctest.h>
#include <sys/resource.h>

#include "core/base/error.h"
#include "core/kinds/classes/input/collector.h"

namespace crowd::test {
namespace {

// Allows the process 1 GB of data while it lives. A sanitizer has mapped far more already.
class MemoryCap {
 public:
  MemoryCap() {
    getrlimit(RLIMIT_DATA, &before_);
#ifndef CROWD_SANITIZED
    const rlimit capped{std::min<rlim_t>(1 << 30, before_.rlim_max), before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_DATA, &capped) == 0);
#endif
  }
  ~MemoryCap() { setrlimit(RLIMIT_DATA, &before_); }

 private:
  rlimit before_{};
};

}  // namespace

TEST_CASE("the vote limit is exact, and is refused long before an endless source ends") {
  const MemoryCap cap;
  CHECK(ReadingRules().most_votes == 2147483647);
  const ReadingRules lowered{.most_votes = 20000};
  std::int64_t row = 0;
  const auto read = [&](std::int64_t rows) {
    Runtime runtime;
    Collector collector(lowered, runtime);
    for (row = 0; row < rows; ++row) collector.add(row / 4, row % 4, row % 3);
    return std::move(collector).finish().votes.size();
  };
  CHECK(read(20000) == 20000);
  const doctest::Contains message("votes in one fit; split it");
  CHECK_THROWS_WITH_AS(read(20001), message, Error);
  CHECK_THROWS_WITH_AS(read(std::int64_t{1} << 40), message, Error);
  CHECK(row < 25000);
}

}  // namespace crowd::test
