#pragma once

#include <optional>

#include "extension/sqlite/statement.h"

namespace crowd {

// Learns whether the running statement should stop, by running a tiny one of its own. That works on
// 3.40, which has no sqlite3_is_interrupted, and it also gives a progress handler its turn.
class InterruptProbe {
 public:
  explicit InterruptProbe(sqlite3* db) : db_(db) {}

  bool interrupted();
  void throw_if_interrupted();

 private:
  sqlite3* db_;
  std::optional<Statement> statement_;
};

}  // namespace crowd
