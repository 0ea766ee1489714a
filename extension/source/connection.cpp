#include "extension/source/connection.h"

#include "core/base/error.h"

namespace crowd {

NestingGuard::NestingGuard(Connection& connection) : connection_(connection) {
  constexpr int kDeepest = 8;
  if (connection.open_sources == kDeepest) {
    throw Error(
        "sources are nested over the limit of 8 deep; does a view refer to itself? If not, "
        "store an inner result in a table",
        ErrorCode::over_limit);
  }
  ++connection.open_sources;
}

}  // namespace crowd
