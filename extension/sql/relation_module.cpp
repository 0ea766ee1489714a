// The virtual table behind every relation. xFilter runs the query, and the cursor walks its rows.

#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/common/options.h"
#include "extension/query/execute.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/barrier.h"
#include "extension/sqlite/selection.h"

namespace crowd {
namespace relation_module {
namespace {

struct Registration {
  SharedConnection connection;
  const Relation& relation;
};

// A cursor's arguments and their rows. A join restarts the cursor for each outer row, and then
// neither reads nor fits again.
struct CachedRows {
  Source source;
  OwnedValue options;
  Selection selection;
};

struct Cursor : sqlite3_vtab_cursor {
  std::unique_ptr<CachedRows> cached;
  Plan plan;
};

struct RelationTable : sqlite3_vtab {
  explicit RelationTable(const Registration& registration)
      : sqlite3_vtab(),
        connection(registration.connection),
        relation(registration.relation),
        columns(relation.columns.begin(), relation.columns.end()) {
    if (relation.has_source()) {
      columns.push_back({"group_key", ColumnKind::group});
      arguments.emplace_back("crowd_source");
    }
    arguments.emplace_back("crowd_options");
  }

  template <class Body>
  int guarded(const Body& body) {
    return guard(relation.name, &zErrMsg, body);
  }

  SharedConnection connection;
  const Relation& relation;
  std::vector<ColumnSpec> columns;
  std::vector<std::string_view> arguments;  // Prefixed: hidden names can clash with a user's.
  Cursor* just_opened = nullptr;            // Until anything else happens to this table.
  bool planning_with_literals = false;      // The arguments that xBestIndex saw last.
};

RelationTable& table_of(sqlite3_vtab* table) { return *static_cast<RelationTable*>(table); }
Cursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

int connect(sqlite3* db, void* data, int /*count*/, const char* const* /*arguments*/,
            sqlite3_vtab** out, char** message) {
  const Registration& registration = *static_cast<Registration*>(data);
  return guard(registration.relation.name, message, [&] {
    auto table = std::make_unique<RelationTable>(registration);
    std::vector<std::string> declared;
    for (const ColumnSpec& column : table->columns) {
      declared.push_back(
          concat(quote_name(column.name), column.kind != ColumnKind::plain ? key_collation() : ""));
    }
    for (const std::string_view name : table->arguments)
      declared.push_back(concat(name, " HIDDEN"));
    check(db, sqlite3_declare_vtab(db, concat("CREATE TABLE x(", join(declared), ')').c_str()));
    check(db, sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS));
    *out = table.release();
  });
}

int disconnect(sqlite3_vtab* table) {
  sqlite3_free(table->zErrMsg);
  delete &table_of(table);
  return SQLITE_OK;
}

double cost_of(RelationTable& table, const Plan& plan) {
  const double factor = plan.cost_factor(table.columns);
  // So far below a scan that an OR of many lookups is still cheaper.
  const double cost = factor * Plan::kScanCost * (plan.filters() ? 0.005 : 0.5);
  // SQLite 3.40 plans each term of an OR without the arguments, and then runs it with them.
  if ((plan.given_arguments & 1) == 0) {
    return table.planning_with_literals && plan.filters() ? cost : cost * 1e12;
  }
  table.planning_with_literals = !plan.argument_may_be_null;
  // After a lookup for each term of an OR, SQLite compares the arguments again in spite of `omit`,
  // and NULL, which is what crowd_sql's pointer looks like, equals nothing. So two lookups must
  // seem to cost more than one scan.
  return plan.argument_may_be_null ? factor * Plan::kScanCost * 0.5 : cost;
}

int best_index(sqlite3_vtab* base, sqlite3_index_info* info) {
  RelationTable& table = table_of(base);
  bool usable = true;
  const int code = table.guarded([&] {
    Plan plan;
    usable = plan.take_arguments(*info, table.columns.size(), table.arguments.size());
    if (!usable) {
      table.planning_with_literals = false;
      return;
    }
    plan.take_conditions(*info, table.columns);
    info->estimatedCost = cost_of(table, plan);
    plan.prefer_inner_loop(*info, table.columns);
  });
  return usable ? code : SQLITE_CONSTRAINT;
}

int open(sqlite3_vtab* base, sqlite3_vtab_cursor** out) {
  RelationTable& table = table_of(base);
  table.planning_with_literals = false;
  return table.guarded([&] { *out = table.just_opened = new Cursor(); });
}

// SQLite 3.40 opens a new cursor for each run of a correlated subquery, just before it closes the
// old one. Handing the rows on is what keeps such a query from fitting once per row.
int close(sqlite3_vtab_cursor* base) {
  const std::unique_ptr<Cursor> cursor(&cursor_of(base));
  Cursor* const successor = std::exchange(table_of(base->pVtab).just_opened, nullptr);
  if (successor != nullptr && successor != cursor.get())
    successor->cached = std::move(cursor->cached);
  return SQLITE_OK;
}

void start(RelationTable& table, Cursor& cursor, Arguments values) {
  const Relation& relation = table.relation;
  const auto take_argument = [&](std::size_t position) -> sqlite3_value* {
    if ((cursor.plan.given_arguments >> position & 1) == 0) return nullptr;
    return std::exchange(values, values.subspan(1)).front();
  };
  Source source;
  if (relation.has_source()) {
    sqlite3_value* const argument = take_argument(0);
    if (argument == nullptr) {
      throw Error(concat("no source was given; write ", relation.name, "('labels'). On the right ",
                         "of a RIGHT or FULL JOIN, older SQLite needs that inside a subquery"));
    }
    source = Source::from_argument(argument);
  }
  sqlite3_value* const argument = take_argument(relation.has_source() ? 1 : 0);
  const Value options = argument != nullptr ? read_value(argument) : Value();

  if (!cursor.cached || cursor.cached->source != source ||
      cursor.cached->options.view() != options) {
    cursor.cached.reset();
    auto rows = execute(*table.connection, relation, source, parse_options(options));
    cursor.cached = std::make_unique<CachedRows>(
        CachedRows{std::move(source), OwnedValue(options),
                   Selection(table.connection->db, table.columns, std::move(rows))});
  }
  cursor.cached->selection.start(cursor.plan.conditions, values);
}

int filter(sqlite3_vtab_cursor* base, int number, const char* text, int count,
           sqlite3_value** values) {
  RelationTable& table = table_of(base->pVtab);
  Cursor& cursor = cursor_of(base);
  table.just_opened = nullptr;
  return table.guarded([&] {
    cursor.plan = Plan::decode(number, text);
    start(table, cursor, Arguments(values, count));
  });
}

int next(sqlite3_vtab_cursor* base) {
  RelationTable& table = table_of(base->pVtab);
  table.just_opened = nullptr;
  return table.guarded([&] { cursor_of(base).cached->selection.advance(); });
}

int eof(sqlite3_vtab_cursor* base) {
  const Cursor& cursor = cursor_of(base);
  return !cursor.cached || cursor.cached->selection.done() ? 1 : 0;
}

int column(sqlite3_vtab_cursor* base, sqlite3_context* call, int index) {
  if (eof(base) != 0) return SQLITE_OK;
  RelationTable& table = table_of(base->pVtab);
  CachedRows& cached = *cursor_of(base).cached;
  return table.guarded([&] {
    if (std::cmp_less(index, table.columns.size())) {
      set_result(call, cached.selection.cell(index));
    } else if (std::cmp_equal(index + 1, table.columns.size() + table.arguments.size())) {
      set_result(call, cached.options.view());
    } else {
      set_result(call, Value::text_or_null(cached.source.name));
    }
  });
}

// The row's place in the whole result, not among the selected rows: OR and FULL JOIN rely on it.
int rowid(sqlite3_vtab_cursor* base, sqlite3_int64* out) {
  *out =
      eof(base) != 0 ? 0 : static_cast<sqlite3_int64>(cursor_of(base).cached->selection.row() + 1);
  return SQLITE_OK;
}

constexpr sqlite3_module kModule = [] {
  sqlite3_module module{};  // No xCreate: it is only ever a table-valued function.
  module.xConnect = connect;
  module.xBestIndex = best_index;
  module.xDisconnect = disconnect;
  module.xOpen = open;
  module.xClose = close;
  module.xFilter = filter;
  module.xNext = next;
  module.xEof = eof;
  module.xColumn = column;
  module.xRowid = rowid;
  return module;
}();

}  // namespace
}  // namespace relation_module

void register_relation(const SharedConnection& connection, const Relation& relation) {
  using relation_module::Registration;
  for (const std::string& name : {std::string(relation.name), std::string(relation.alias)}) {
    if (name.empty()) continue;
    check(connection->db,
          sqlite3_create_module_v2(connection->db, name.c_str(), &relation_module::kModule,
                                   new Registration{connection, relation},
                                   [](void* data) { delete static_cast<Registration*>(data); }));
  }
}

}  // namespace crowd
