#include "extension/sqlite/barrier.h"

#include <new>

#include "core/base/error.h"

namespace crowd {

void check(sqlite3* db, int code) {
  if (code == SQLITE_OK) return;
  if ((code & 0xFF) == SQLITE_NOMEM) throw std::bad_alloc();
  const bool described = (sqlite3_errcode(db) & 0xFF) == (code & 0xFF);
  throw SqliteError(code, described ? sqlite3_errmsg(db) : sqlite3_errstr(code));
}

int translate_exception(std::string_view subject, char** message) noexcept {
  sqlite3_free(*message);
  *message = nullptr;
  const auto fail = [&](int code, std::string_view lead, const char* cause) {
    *message = lead.empty()
                   ? sqlite3_mprintf("%s", cause)
                   : sqlite3_mprintf("%.*s: %s", static_cast<int>(lead.size()), lead.data(), cause);
    return *message != nullptr ? code : SQLITE_NOMEM;
  };
  try {
    throw;
  } catch (const SqliteError& error) {
    return fail(error.code(), "", error.what());
  } catch (const Error& error) {
    return error.code() == ErrorCode::interrupted ? fail(SQLITE_INTERRUPT, "", error.what())
                                                  : fail(SQLITE_ERROR, subject, error.what());
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  } catch (const std::length_error&) {
    return SQLITE_NOMEM;
  } catch (const std::exception& error) {
    return fail(SQLITE_ERROR, subject, error.what());
  } catch (...) {
    return fail(SQLITE_ERROR, subject, "unexpected failure");
  }
}

void report_failure(sqlite3_context* call, int code, char* message) noexcept {
  if (code == SQLITE_NOMEM) {
    sqlite3_result_error_nomem(call);
  } else {
    sqlite3_result_error(call, message, -1);
    sqlite3_result_error_code(call, code);
  }
  sqlite3_free(message);
}

}  // namespace crowd
