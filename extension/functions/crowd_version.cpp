#include "extension/source/connection.h"
#include "extension/sqlite/function.h"

namespace crowd {

void register_crowd_version(const SharedConnection& connection) {
  register_scalar(
      connection->db, {"crowd_version", 0, kPure},
      [](sqlite3_context* call, Arguments /*none*/) { set_result(call, CROWD_VERSION); });
}

}  // namespace crowd
