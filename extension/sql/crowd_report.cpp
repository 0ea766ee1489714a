// crowd_report(source [, options]): one HTML page, with a part for each group of by=.

#include "core/kinds/common/options.h"
#include "extension/query/execute.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/function.h"

namespace crowd {

void register_crowd_report(const SharedConnection& connection) {
  for (const int count : {1, 2}) {
    // It reads tables, so it is neither deterministic nor innocuous.
    register_scalar(connection->db, {"crowd_report", count, 0},
                    [connection](sqlite3_context* call, Arguments arguments) {
                      const Source source = Source::from_argument(arguments[0]);
                      const Value options =
                          arguments.size() > 1 ? read_value(arguments[1]) : Value();
                      set_result(call, make_report(*connection, source, parse_options(options)));
                    });
  }
}

}  // namespace crowd
