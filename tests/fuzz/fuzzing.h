#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tests/host/database.h"

// What the libFuzzer targets share.
namespace crowd::test {

// Ends the run, so that libFuzzer keeps the input.
inline void expect(bool holds, std::string_view promise, std::string_view detail = "") {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n%s\n", std::string(promise).c_str(),
               std::string(detail).c_str());
  std::abort();
}

inline std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Runs SQL that may fail, and interrupts it if the input asks for endless work.
inline Outcome attempt(const Database& db, std::string_view sql, std::string_view parameter = "") {
  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(100);
  const auto is_late = [](void* limit) {
    return Clock::now() > *static_cast<Clock::time_point*>(limit) ? 1 : 0;
  };
  sqlite3_progress_handler(db.get(), 1000, is_late, &deadline);
  Outcome outcome = db.run(sql, parameter);
  sqlite3_progress_handler(db.get(), 0, nullptr, nullptr);
  expect(outcome.code != SQLITE_NOMEM && outcome.code != SQLITE_MISUSE,
         "a small input is answered or refused with a reason", sql);
  return outcome;
}

// Gives 1 unless some item's probabilities are no distribution. SQLite turns NaN into NULL.
inline std::string sound_posterior_sql(std::string_view arguments) {
  return "SELECT coalesce(min(sound), 1) FROM (SELECT count(probability) = count(*) AND "
         "min(probability) >= 0 AND abs(total(probability) - 1) < 1e-6 AS sound FROM "
         "crowd_posterior(" +
         std::string(arguments) + ") GROUP BY group_key, item HAVING sum(votes) > 0)";
}

}  // namespace crowd::test
