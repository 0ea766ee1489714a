#include "extension/source/import_accidents.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

struct Separator {
  char mark;
  std::string_view name;
  std::string_view commands;
};

constexpr std::array<Separator, 4> kSeparators = {{
    // Newer shells drop a bare semicolon from the end of a command.
    {';', "semicolons", ".mode csv, .separator ';' and then .import FILE TABLE"},
    {'\t', "tabs", ".mode tabs and then .import FILE TABLE"},
    {',', "commas", ".import --csv FILE TABLE"},
    {'|', "bars", ".mode csv, .separator | and then .import FILE TABLE"},
}};

bool starts_a_header(std::string_view cell) {
  const std::string_view first = cell.substr(0, cell.find_first_of(";\t,|"));
  return usual_role(first).has_value() || plain_name(first) == "id";
}

// How many rows down the real header lies, or 0.
int rows_to_header(sqlite3* db, const FromClause& from, std::size_t columns) {
  Statement rows = from.select(db, "*", "LIMIT 10");
  for (int row = 1; rows.step(); ++row) {
    std::size_t headings = 0;
    for (std::size_t column = 0; column < columns; ++column) {
      const Value cell = rows.column(static_cast<int>(column));
      headings += cell.is_text() && starts_a_header(cell.bytes()) ? 1 : 0;
    }
    if (headings >= std::min<std::size_t>(columns, 2)) return row;
  }
  return 0;
}

}  // namespace

std::string diagnose_import(sqlite3* db, const FromClause& from,
                            const std::vector<std::string>& columns, bool read_as_wide) {
  const std::string& first = columns.front();
  if (first.starts_with("\xFF\xFE") || first.starts_with("\xFE\xFF")) {
    return "The file seems to be UTF-16: save it as UTF-8, drop the table and import it again.";
  }
  if (std::ranges::any_of(columns, [](const std::string& name) {
        return trim(name).find('\r') != std::string_view::npos;
      })) {
    return "The file's lines seem to end in a bare CR, as on old Macs: drop the table and import "
           R"(again with .import --csv "|tr '\\r' '\\n' <FILE" TABLE.)";
  }
  if (const int skip = rows_to_header(db, from, columns.size())) {
    return concat("A title row seems to have been taken as the header: drop the table and import ",
                  "again with .import --csv --skip ", skip, " FILE TABLE.");
  }
  for (const Separator& separator : kSeparators) {
    if (columns.size() > 1 || first.find(separator.mark) == std::string::npos) continue;
    return concat("The file seems to have been imported with the wrong separator, as it uses ",
                  separator.name, ": drop the table and import again with ", separator.commands,
                  ".");
  }
  const auto has = [&](Role role) {
    return std::ranges::any_of(columns, [&](const auto& name) { return usual_role(name) == role; });
  };
  if (!has(Role::item) && !number_of(first).is_null()) {
    return "The file seems to have no header row: drop the table, create it with the columns item, "
           "worker and label, and import again.";
  }
  if (!read_as_wide && columns.size() >= 3 && !has(Role::worker) && !has(Role::label)) {
    return "If it is a wide sheet, with one column per worker, pass layout=wide.";
  }
  return {};
}

}  // namespace crowd
