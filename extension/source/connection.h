#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "core/base/error.h"
#include "core/engine/kind.h"
#include "extension/sqlite/row_scanner.h"

namespace crowd {

// What the extension keeps for one database connection. Its modules and functions share it, and
// SQLite never runs two of their callbacks at once.
struct Connection {
  explicit Connection(sqlite3* handle) : db(handle) {}

  sqlite3* db;
  RowScanner scanner;
  std::map<const Kind*, std::any> caches;
  std::map<std::string, std::weak_ptr<const Analysis>> open_fits;  // See OpenFits.
  int open_sources = 0;  // How deeply sources are nested just now.
  // Counts commands on models and their rollbacks, so that open cursors know when to check again.
  std::uint64_t model_changes = 0;
};

using SharedConnection = std::shared_ptr<Connection>;

// Counts one level of nesting while it lives. A view over itself would overflow the stack.
class NestingGuard {
 public:
  explicit NestingGuard(Connection& connection) : connection_(connection) {
    constexpr int kDeepest = 8;
    if (connection.open_sources == kDeepest) {
      throw Error(
          "sources are nested over the limit of 8 deep; does a view refer to itself? If not, "
          "store an inner result in a table",
          ErrorCode::over_limit);
    }
    ++connection.open_sources;
  }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;
  ~NestingGuard() { --connection_.open_sources; }

 private:
  Connection& connection_;
};

}  // namespace crowd
