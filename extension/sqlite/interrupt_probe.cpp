#include "extension/sqlite/interrupt_probe.h"

#include "core/base/error.h"
#include "extension/sqlite/barrier.h"

namespace crowd {
namespace {

// A progress handler runs once in so many steps, often 1,000, so the probe takes about 2,000.
constexpr std::string_view kProbe =
    "WITH ten(n) AS (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) "
    "SELECT 1 FROM ten a, ten b, ten c WHERE a.n + b.n + c.n < 0";

}  // namespace

bool InterruptProbe::interrupted() {
  try {
    if (!statement_) statement_.emplace(db_, kProbe);
    statement_->step();
    return false;
  } catch (const SqliteError& error) {
    // Any other failure, such as an authorizer's refusal, is no reason to stop.
    return error.code() == SQLITE_INTERRUPT;
  }
}

void InterruptProbe::throw_if_interrupted() {
  if (interrupted()) throw Error("interrupted", ErrorCode::interrupted);
}

}  // namespace crowd
