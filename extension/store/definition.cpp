#include "extension/store/definition.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/kinds/classes/input/columns.h"

namespace crowd {
namespace {

// By SQLite's rules. ANY has no affinity in a STRICT table, the only place where it is of use.
std::string_view affinity_of(std::string_view declared) {
  const std::string type = ascii_lower(declared);
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  if (has("int")) return "INTEGER";
  if (has("char") || has("clob") || has("text")) return "TEXT";
  if (has("blob") || type.empty() || type == "any") return "";
  return has("real") || has("floa") || has("doub") ? "REAL" : "NUMERIC";
}

// The affinities of a source's columns, by name.
class SourceTypes {
 public:
  SourceTypes(Connection& connection, SqlTable& table)
      : all_(table.from().select(connection.db, "*")), names_(table.column_names()) {}

  std::string_view operator()(std::string_view column) const {
    const auto found = std::ranges::find(names_, ascii_lower(column), ascii_lower);
    if (found == names_.end() || column.empty()) return "";
    const char* const declared =
        sqlite3_column_decltype(all_.get(), static_cast<int>(found - names_.begin()));
    return affinity_of(declared != nullptr ? declared : "");
  }

 private:
  Statement all_;
  std::vector<std::string> names_;
};

// A table of the model's own file is kept without its schema, which has another name once the file
// is attached elsewhere.
std::string portable_name(const Shadow& shadow, std::string_view option, std::string_view name) {
  const Table table = locate_table(shadow.db(), name, shadow.home_schema());
  if (ascii_lower(table.schema) != ascii_lower(shadow.schema)) return std::string(name);
  if (table.name == shadow.name) {
    throw Error(concat("option ", option, " names the model itself; name another table"));
  }
  return ascii_lower(name) == ascii_lower(table.name) ? std::string(name) : table.name;
}

}  // namespace

Options parse_arguments(std::span<const char* const> arguments) {
  // A bare first word would be taken for a method, where a table is meant.
  if (arguments.empty() || std::string_view(arguments[0]).find('=') == std::string_view::npos) {
    throw Error("name the table of votes, as in crowd_model(source=labels, method=auto)");
  }
  Options options = Options::parse(join(arguments));
  if (options.has("options")) {
    const Options inner = Options::parse(options.text("options"));
    options.erase("options");
    for (const auto& entry : inner.entries()) {
      if (!options.has(entry.first)) continue;
      throw Error(concat("option ", quote(entry.first), " is given twice; keep one"));
    }
    options.merge(inner);
  }
  return options;
}

Definition parse_definition(const Shadow& shadow, Options options) {
  if (!options.has("source")) {
    throw Error("option source is missing; name the table of votes, as in source=labels");
  }
  if (options.has("totals")) throw Error("a model stores a fit of its own; leave totals out");
  for (const std::string_view option : {"source", "gold", "history", "model"}) {
    if (!options.has(option)) continue;
    if (options.list(option).size() != 1) throw Error(concat("option ", option, " takes one name"));
    if (option == "source" && ascii_lower(options.text(option)).starts_with("crowd_sql(")) {
      throw Error("a model cannot store a query; make it a view, and name that as the source");
    }
    options.set(option, portable_name(shadow, option, options.text(option)));
  }
  Source source{std::string(options.text("source")), {}, shadow.home_schema()};
  return {std::move(source), std::move(options.erase("source"))};
}

KeyTypes KeyTypes::of_source(Connection& connection, const Source& source, const Options& options) {
  SqlTable table(connection, source);
  const VoteColumns columns = find_vote_columns(table, options);
  const SourceTypes type_of(connection, table);
  std::string_view label = type_of(columns.cells.empty() ? columns.label : columns.cells[0]);
  for (const std::string& column : columns.cells) {
    if (type_of(column) != label || columns.layout == SourceLayout::counts) label = "";
  }
  return {type_of(columns.item), label, type_of(columns.by)};
}

KeyTypes KeyTypes::of_item_and_group(Connection& connection, const Source& source,
                                     const Options& options) {
  SqlTable table(connection, source);
  const SourceTypes type_of(connection, table);
  return {type_of(options.text("item")), "", type_of(options.text("by"))};
}

KeyTypes KeyTypes::stored(const ModelInfo& info) {
  const auto type_in = [&](std::string_view column) {
    return affinity_of(info.get(column).bytes());
  };
  return {type_in("item_type"), type_in("label_type"), type_in("group_type")};
}

}  // namespace crowd
