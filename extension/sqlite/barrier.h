#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "extension/sqlite/api.h"

namespace crowd {

// A failure of SQLite's own. It goes back with its code unchanged, since SQLite rolls back on some.
class SqliteError : public std::runtime_error {
 public:
  SqliteError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

// Throws the connection's error unless `code` is SQLITE_OK.
void check(sqlite3* db, int code);

// Call it in a catch block. It returns the exception's result code, frees *message with
// sqlite3_free, and sets it to "subject: cause".
int translate_exception(std::string_view subject, char** message) noexcept;

// Every callback runs its body through one of these, so that no exception reaches SQLite.
template <class Body>
int guard(std::string_view subject, char** message, const Body& body) noexcept {
  try {
    body();
    return SQLITE_OK;
  } catch (...) {
    return translate_exception(subject, message);
  }
}

void report_failure(sqlite3_context* call, int code, char* message) noexcept;

template <class Body>
bool guard(std::string_view subject, sqlite3_context* call, const Body& body) noexcept {
  char* message = nullptr;
  const int code = guard(subject, &message, body);
  if (code != SQLITE_OK) report_failure(call, code, message);
  return code == SQLITE_OK;
}

}  // namespace crowd
