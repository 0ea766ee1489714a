#include "extension/store/history_reader.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "extension/store/stored_model.h"

namespace crowd {
namespace {

void read_model(const StoredModel& model, bool grouped, History& history) {
  ShadowRows rows(model.shadow(), kConfusionTable, {"worker", "true_label", "given_label", "count"},
                  "WHERE s.fit = ?1");
  for (const StoredFit& fit : model.fits()) {
    std::size_t found = 0;
    for (rows.seek(fit.id); rows.step(); ++found) {
      history.add(grouped ? fit.key.view() : Value(), rows[0], rows[1], rows[2], rows[3]);
    }
    model.expect_rows(kConfusionTable, found, fit.confusion_rows);
  }
}

void read_table(Connection& connection, const Source& table, std::string_view by,
                History& history) {
  const FromClause from = open_source(connection.db, table);
  const std::vector<std::string> names = from.column_names(connection.db);
  std::vector<std::string> columns;
  const auto take = [&](std::string_view wanted) {
    const auto found = std::ranges::find(names, plain_name(wanted), plain_name);
    if (found != names.end()) columns.push_back(*found);
    return found != names.end();
  };
  for (const std::string_view wanted : {"worker", "true_label", "given_label", "count"}) {
    if (take(wanted)) continue;
    throw ProblemError({"missing_column", Severity::error, 1, std::string(wanted),
                        concat("the history ", table.title(), " has no column ", wanted,
                               "; it must be a model, or have worker_confusion's columns worker, ",
                               "true_label, given_label and count")});
  }
  const bool grouped = !by.empty() && (take(by) || take("group_key"));
  const NestingGuard nesting(connection);
  connection.scanner.scan(connection.db, from, columns, [&](Arguments row) {
    history.add(grouped ? read_value(row[4]) : Value(), read_value(row[0]), read_value(row[1]),
                read_value(row[2]), read_value(row[3]));
  });
}

}  // namespace

History read_history(Connection& connection, const Source& source, const Request& request) {
  const Source table{std::string(request.options.text("history")), {}, source.home_schema};
  History history(request.rules);
  if (const auto shadow = find_model(connection, table)) {
    read_model(StoredModel(*shadow), request.options.has("by"), history);
  } else {
    read_table(connection, table, request.options.text("by"), history);
  }
  return history;
}

}  // namespace crowd
