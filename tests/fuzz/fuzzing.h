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

inline std::string_view take_until(std::string_view& text, char stop) {
  const std::string_view taken = text.substr(0, text.find(stop));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// A cell is text, or NULL if empty, or, by its first byte, an INTEGER (#), a REAL (~) or a BLOB
// (^).
inline void bind_cell(sqlite3_stmt* statement, int column, std::string_view cell) {
  const std::string rest(cell.empty() ? cell : cell.substr(1));
  if (cell.empty()) {
    sqlite3_bind_null(statement, column);
  } else if (cell.front() == '#') {
    sqlite3_bind_int64(statement, column, std::strtoll(rest.c_str(), nullptr, 10));
  } else if (cell.front() == '~') {
    sqlite3_bind_double(statement, column, std::strtod(rest.c_str(), nullptr));
  } else if (cell.front() == '^') {
    sqlite3_bind_blob64(statement, column, rest.data(), rest.size(), SQLITE_TRANSIENT);
  } else {
    sqlite3_bind_text64(statement, column, cell.data(), cell.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
}

// Runs `sql` for each line of `text`, with its comma-separated cells.
inline void insert_lines(const Database& db, const char* sql, std::string_view text) {
  sqlite3_stmt* insert = nullptr;
  sqlite3_prepare_v2(db.get(), sql, -1, &insert, nullptr);
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    for (int column = 1; column <= sqlite3_bind_parameter_count(insert); ++column) {
      bind_cell(insert, column, take_until(line, ','));
    }
    sqlite3_step(insert);
    sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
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
