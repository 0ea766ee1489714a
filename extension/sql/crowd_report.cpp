// crowd_report(source [, options]): one HTML page, with a part for each group of by=.

#include "core/kinds/classes/report/options.h"
#include "core/kinds/classes/report/report.h"
#include "core/kinds/classes/request.h"
#include "extension/query/model.h"
#include "extension/source/query_context.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

std::string make_report(Connection& connection, Arguments arguments) {
  const Source source = Source::from_argument(arguments[0]);
  const Options given = parse_options(arguments.size() > 1 ? read_value(arguments[1]) : Value());
  const GroupedData inputs = load_groups(connection, source, given, kReportOptions, Input::fit);
  QueryContext context(connection.db, inputs.options, inputs.votes());
  return write_report(inputs, SqlTable(connection, source), source.query ? "Query" : source.name,
                      context.get());
}

}  // namespace

void register_crowd_report(const SharedConnection& connection) {
  for (const int count : {1, 2}) {
    // It reads tables, so it is neither deterministic nor innocuous.
    register_scalar(connection->db, {"crowd_report", count, 0},
                    [connection](sqlite3_context* call, Arguments arguments) {
                      set_result(call, make_report(*connection, arguments));
                    });
  }
}

}  // namespace crowd
