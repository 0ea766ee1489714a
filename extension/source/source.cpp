#include "extension/source/source.h"

#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

std::string unquoted(std::string_view name) {
  name = trim(name);
  const bool bracketed = name.starts_with('[') && name.ends_with(']');
  const bool quoted = name.size() >= 2 && name.front() == name.back() &&
                      std::string_view("\"'`").find(name.front()) != std::string_view::npos;
  if (!bracketed && !quoted) return std::string(name);
  std::string out;
  for (std::size_t at = 1; at + 1 < name.size(); ++at) {
    out += name[at];
    if (quoted && name[at] == name.front()) ++at;
  }
  return out;
}

// In the order in which SQLite looks for a bare name.
std::vector<std::string> schemas_of(sqlite3* db) {
  std::vector<std::string> schemas{"temp", "main"};
  for (int index = 2; const char* const name = sqlite3_db_name(db, index); ++index) {
    schemas.emplace_back(name);
  }
  return schemas;
}

std::optional<Table> find_in(sqlite3* db, const std::string& schema, const std::string& name) {
  // A file can hold anything in these rows, so they are read as SQLite reads them: as C strings,
  // with the kind taken from the SQL, and with the first row of a name winning.
  Statement found(db, concat("SELECT printf('%s', name), upper(printf('%.13s', sql)) FROM ",
                             quote_name(schema), ".sqlite_master WHERE printf('%s', name) = ?1 ",
                             "COLLATE NOCASE AND lower(printf('%s', type)) IN ('table', 'view')"));
  if (!found.bind(1, name).step() || !found.column(0).is_text()) return std::nullopt;
  const std::string_view sql = found.column(1).is_text() ? found.column(1).bytes() : "";
  const TableKind stored = sql == "CREATE TABLE " ? TableKind::table : TableKind::virtual_table;
  return Table{schema, std::string(found.column(0).bytes()),
               sql.starts_with("CREATE VIEW ") ? TableKind::view : stored};
}

[[noreturn]] void refuse_unknown(sqlite3* db, std::string_view name, std::string_view home_schema) {
  const std::string lower = ascii_lower(trim(name));
  const std::string first_word = lower.substr(0, lower.find_first_of(" \t\r\n(*", 1));
  if (first_word == "select" || first_word == "with" || first_word == "values" ||
      lower.starts_with('(')) {
    throw Error(concat("a source is the name of a table or view; pass a query as crowd_sql(",
                       quote(name), "), or make it a view"));
  }
  for (const std::string_view ending : {".xlsx", ".json", ".jsonl", ".parquet"}) {
    if (!lower.ends_with(ending)) continue;
    throw Error(concat("no such table or view: ", quote(name), "; read such a file with the ",
                       "command sqlite-crowd FILE"));
  }
  if (lower.ends_with(".csv") || lower.ends_with(".tsv")) {
    throw Error(concat("no such table or view: ", quote(name), "; import a file first, as in ",
                       ".import --csv labels.csv labels, and pass the table's name"));
  }
  const std::string lead = concat("no such table or view: ", quote(name));
  if (unquoted(lower.substr(0, lower.find('.'))) == "temp") {
    throw Error(concat(lead, "; a temporary view lasts as long as its connection, so read the ",
                       "recipe first, or create the view again"));
  }
  if (home_schema.empty()) {
    throw Error(concat(lead, "; check the name, and for a recipe's view, read the recipe first. ",
                       "A WITH table of the outer query cannot be a source: put it inside ",
                       "crowd_sql('...')"));
  }
  const std::string where = concat(lead, " in the schema ", quote(home_schema));
  for (const std::string& schema : schemas_of(db)) {
    if (!find_in(db, schema, unquoted(name))) continue;
    throw Error(concat(where, "; a model looks in its own file, so create it with the name ",
                       schema, '.', name));
  }
  throw Error(concat(where, "; check the name, and for a recipe's view, read the recipe first. ",
                     "If the table was renamed, make a view with the old name"));
}

}  // namespace

Source Source::from_argument(sqlite3_value* argument) {
  if (const void* const query = sqlite3_value_pointer(argument, kQueryPointerType)) {
    return {"", *static_cast<const FromClause*>(query)};
  }
  const Value name = read_value(argument);
  if (name.is_text()) return {std::string(name.bytes())};
  throw Error(concat("the source is ", describe(name), "; pass the name of a table or view in ",
                     "single quotes, or crowd_sql('SELECT ...') directly as the argument"));
}

std::string Source::title() const { return query ? "the query" : quote(name); }

FromClause Table::from_clause() const {
  return {concat(quote_name(schema), '.', quote_name(name))};
}

Table locate_table(sqlite3* db, std::string_view name, std::string_view home_schema) {
  const std::vector<std::string> schemas = schemas_of(db);
  const std::string unwrapped = unquoted(name);
  for (const std::string& schema : schemas) {
    if (!home_schema.empty() && ascii_lower(schema) != ascii_lower(home_schema)) continue;
    if (auto table = find_in(db, schema, std::string(name))) return *table;
    if (auto table = unwrapped != name ? find_in(db, schema, unwrapped) : std::nullopt)
      return *table;
  }
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const std::string wanted = ascii_lower(unquoted(name.substr(0, dot)));
    for (const std::string& schema : schemas) {
      if (ascii_lower(schema) != wanted) continue;
      if (auto table = find_in(db, schema, unquoted(name.substr(dot + 1)))) return *table;
    }
  }
  refuse_unknown(db, name, home_schema);
}

const FromClause& SqlTable::from() {
  if (from_) return *from_;
  if (source_.query) return from_.emplace(source_.query->with_short_names(connection_.db));
  const Table table = locate_table(connection_.db, source_.name, source_.home_schema);
  if (table.kind != TableKind::virtual_table) return from_.emplace(table.from_clause());
  // It may be one that a stored view must not reach, and SQLite checks that only inside a view.
  throw Error(concat(title(), " is a virtual table, which cannot be named directly; ",
                     "make a view over it, or use crowd_sql('SELECT * FROM ...')"));
}

std::string SqlTable::sql_name() {
  if (source_.query) return source_.query->sql;
  const Table table = locate_table(connection_.db, source_.name, source_.home_schema);
  const bool is_attached = table.schema != "main" && table.schema != "temp";
  return is_attached ? table.from_clause().sql : quote_name(table.name);
}

bool SqlTable::has_rowid() {
  if (source_.query) return false;
  const Table table = locate_table(connection_.db, source_.name, source_.home_schema);
  return table.kind == TableKind::table &&
         sqlite3_table_column_metadata(connection_.db, table.schema.c_str(), table.name.c_str(),
                                       "rowid", nullptr, nullptr, nullptr, nullptr,
                                       nullptr) == SQLITE_OK;
}

void SqlTable::scan(std::span<const std::string> columns, const VisitRow& visit) {
  const NestingGuard nesting(connection_);
  connection_.scanner.scan(connection_.db, from(), columns, visit);
}

std::vector<ValueList> SqlTable::first_rows(int count) {
  const NestingGuard nesting(connection_);
  std::vector<ValueList> rows;
  for (Statement all = from().select(connection_.db, "*", concat("LIMIT ", count)); all.step();) {
    ValueList& row = rows.emplace_back();
    for (int at = 0; at < sqlite3_column_count(all.get()); ++at) row.push_back(all.column(at));
  }
  return rows;
}

std::unique_ptr<SourceTable> SqlTable::other_table(std::string_view name) const {
  return std::make_unique<SqlTable>(connection_,
                                    Source{std::string(name), {}, source_.home_schema});
}

std::optional<Table> find_model(sqlite3* db, const Source& source) {
  if (source.query) return std::nullopt;
  Table table = locate_table(db, source.name, source.home_schema);
  if (table.kind != TableKind::virtual_table) return std::nullopt;
  // Judged by its declaration, since opening another module's table would run that module.
  Statement declared(db, concat("SELECT 1 FROM ", quote_name(table.schema), ".sqlite_master WHERE ",
                                "name = ?1 AND ", "lower(sql) GLOB '*using*crowd_model*(*'"));
  if (!declared.bind(1, table.name).step()) return std::nullopt;
  return table;
}

}  // namespace crowd
