#include "core/ingest/import_accidents.h"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

constexpr int kRowsToDiagnose = 50;

struct Separator {
  char mark;
  std::string_view name;
  std::string_view commands;  // Up to the .import's own options.
};

constexpr std::array<Separator, 4> kSeparators = {{
    // Newer shells drop a bare semicolon from the end of a command.
    {';', "semicolons", ".mode csv, .separator ';' and then .import"},
    {'\t', "tabs", ".mode tabs and then .import"},
    {',', "commas", ".import --csv"},
    {'|', "bars", ".mode csv, .separator | and then .import"},
}};
constexpr const Separator& kComma = kSeparators[2];

struct Signature {
  std::string_view start;
  std::string_view format;
  std::string_view cure;
};

constexpr std::string_view kUseCommand = "read it with the command sqlite-crowd FILE";
constexpr std::string_view kSaveAsUtf8 = "save it as UTF-8, drop the table and import it again";
constexpr auto kSignatures = std::to_array<Signature>({
    {"\xFF\xFE", "UTF-16", kSaveAsUtf8},
    {"\xFE\xFF", "UTF-16", kSaveAsUtf8},
    {"PK\x03\x04", "an .xlsx workbook or another zip archive",
     "read a workbook with the command sqlite-crowd FILE, or save its sheet as CSV"},
    {"\xD0\xCF\x11\xE0", "an old .xls workbook",
     "save it as CSV, or as .xlsx for the command sqlite-crowd FILE"},
    {"PAR1\x15", "Parquet", kUseCommand},
    {"SQLite format 3", "an SQLite database", "open it with .open FILE"},
    {"\x1F\x8B", "compressed with gzip", "unpack it, drop the table and import it again"},
});

std::string import_again(const Separator& separator, std::size_t skip = 0) {
  return concat("drop the table and import again with ", separator.commands,
                skip > 0 ? concat(" --skip ", skip) : "", " FILE TABLE.");
}

bool starts_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view rest = trim(text.substr(1));
  return rest.empty() || rest.find_first_of("\"{[") == 0;
}

std::size_t count_headings(std::string_view cell) {
  std::size_t headings = 0;
  for (const std::string_view part : split(cell, ";\t,|")) {
    headings += usual_role(part) || plain_name(part) == "id" ? 1 : 0;
  }
  return headings;
}

// The separator that occurs most often in `text`; null if none does.
const Separator* commonest_separator(std::string_view text) {
  const auto count = [&](const Separator& separator) {
    return std::ranges::count(text, separator.mark);
  };
  const Separator& best = *std::ranges::max_element(kSeparators, {}, count);
  return count(best) > 0 ? &best : nullptr;
}

std::string_view text_in(const ValueList& row, std::size_t column) {
  return row[column].is_text() ? row[column].bytes() : "";
}

// The shell calls a blank heading ?, and ends equal ones with _ and their place.
std::string_view as_in_file(std::string_view column, std::size_t place) {
  if (const std::size_t mark = column.rfind('_'); mark != std::string_view::npos) {
    if (parse_integer(column.substr(mark + 1)) == static_cast<std::int64_t>(place + 1)) {
      column = column.substr(0, mark);
    }
  }
  return column == "?" ? "" : trim(column);
}

std::string diagnose_title(std::span<const std::string> columns, std::span<const ValueList> rows) {
  std::size_t named = 0;
  std::size_t own_headings = 0;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    named += as_in_file(columns[at], at).empty() ? 0 : 1;
    own_headings += is_usual_name(kItemColumn, columns[at]) ? 1 : 0;
  }
  for (std::size_t place = 0; place < rows.size() && own_headings == 0; ++place) {
    const ValueList& row = rows[place];
    std::size_t headings = 0;
    std::size_t filled = 0;
    for (std::size_t at = 0; at < row.size(); ++at) {
      headings += count_headings(text_in(row, at));
      filled += is_blank(row[at]) ? 0 : 1;
    }
    const bool is_first_full_row = named <= 1 && row.size() > 2 && filled == row.size() &&
                                   number_of(as_in_file(columns[0], 0)).is_null();
    const bool is_under_spans = named < columns.size() && count_headings(text_in(row, 0)) > 0;
    if (headings < std::min<std::size_t>(row.size(), 2) && !is_first_full_row && !is_under_spans)
      continue;
    const Separator* const separator = commonest_separator(text_in(row, 0));
    return concat("A title row seems to have been taken as the header: ",
                  import_again(separator != nullptr ? *separator : kComma, place + 1));
  }
  return {};
}

// Whether the names are like the cells below them. Raters or classes may be numbered, too.
bool are_data(std::span<const std::string> columns, std::span<const ValueList> rows) {
  std::size_t echoes = 0;
  std::set<std::string_view> distinct;
  bool ascend = true;
  Value previous;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::string_view name = as_in_file(columns[at], at);
    if (count_headings(name) > 0) return false;
    const Value number = number_of(name);
    distinct.insert(name);
    ascend = ascend && !number.is_null() && compare_keys(previous, number) < 0;
    previous = number;
    const bool recurs = std::ranges::any_of(
        rows, [&](const ValueList& row) { return key_of(row[at]) == key_of(name); });
    echoes += !name.empty() && (recurs || !number.is_null()) ? 1 : 0;
  }
  const std::string_view first = as_in_file(columns[0], 0);
  const bool is_numbered = ascend || (number_of(first).is_null() && echoes + 1 == columns.size() &&
                                      distinct.size() == columns.size() && !previous.is_null() &&
                                      !number_of(as_in_file(columns[1], 1)).is_null());
  return !is_numbered && (2 * echoes >= columns.size() || !number_of(first).is_null());
}

}  // namespace

std::string diagnose_format(SourceTable& source, std::span<const std::string> columns) {
  const std::string_view first = trim(columns.front());
  for (const auto& [start, format, cure] : kSignatures) {
    if (first.starts_with(start)) return concat("The file seems to be ", format, ": ", cure, '.');
  }
  if (starts_json(first)) {
    return concat(
        "The file seems to be JSON or JSON Lines, which .import cannot read: ", kUseCommand, '.');
  }
  if (std::ranges::any_of(columns,
                          [](const std::string& name) {
                            return trim(name).find('\r') != std::string_view::npos &&
                                   name.find('\n') == std::string::npos;
                          }) &&
      source.first_rows(1).empty()) {
    return concat("The file's lines seem to end in a bare CR, as on old Macs: ", kUseCommand,
                  " or, except on Windows, drop the table and import again with "
                  R"(.import --csv "|tr '\\r' '\\n' <FILE" TABLE.)");
  }
  const Separator* const separator = commonest_separator(columns.front());
  if (ascii_lower(first).starts_with("sep=")) {
    return concat("The file starts with a spreadsheet's sep= line, which was taken as the header: ",
                  import_again(separator != nullptr ? *separator : kComma, 1));
  }
  if (separator == nullptr) return {};
  const std::vector<ValueList> rows = source.first_rows(kRowsToDiagnose);
  if (count_headings(first) == 0 && !diagnose_title(columns, rows).empty()) return {};
  // A comma in a heading or a number splits such a file too, but leaves short rows.
  const auto holds_mark = [&](const ValueList& row) {
    return text_in(row, 0).find(separator->mark) != std::string_view::npos;
  };
  const auto is_short = [](const ValueList& row) { return row[row.size() - 1].is_null(); };
  if (columns.size() > 1 && (2 * std::ranges::count_if(rows, holds_mark) <= std::ssize(rows) ||
                             (count_headings(first) < 2 && std::ranges::none_of(rows, is_short)))) {
    return {};
  }
  return concat("The file seems to have been imported with the wrong separator, as it uses ",
                separator->name, ": ", import_again(*separator));
}

std::string diagnose_header(SourceTable& source, std::span<const std::string> columns) {
  const std::vector<ValueList> rows = source.first_rows(kRowsToDiagnose);
  if (std::string title = diagnose_title(columns, rows); !title.empty()) return title;
  if (columns.size() < 2 || !are_data(columns, rows)) return {};
  std::vector<std::string> numbered;
  numbered.reserve(columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at) numbered.push_back(concat('c', at + 1));
  return concat(
      "The file seems to have no header row, so its first row became the column names: ",
      "add a header, or drop the table, run CREATE TABLE t(", join(numbered),
      ") and .import --csv FILE t. ",
      columns.size() == 3 ? "For a row per vote, pass item=c1, worker=c2, label=c3. " : "",
      "For a row per item, pass layout=wide, item=rowid (or item=c1 if that holds ids). ",
      "For a row per worker, pass layout=transposed, worker=rowid.");
}

void refuse_import_accident(SourceTable& source, std::span<const std::string> columns) {
  const std::string accident = diagnose_format(source, columns);
  if (accident.empty()) return;
  refuse_column("missing_column", quote(columns.front()),
                concat("cannot find the columns of ", source.title(), ", whose first is called ",
                       quote(columns.front()), ". ", accident));
}

void refuse_lacking_columns(SourceTable& source, std::span<const std::string> columns,
                            const ColumnFinder& finder, std::span<const std::string> lacking,
                            const std::string& suggestion) {
  std::string hint = diagnose_header(source, columns);
  if (hint.empty()) hint = suggestion;
  refuse_column(
      "missing_column", join(lacking),
      concat("cannot find the ", join(lacking, " or "), " column of ", source.title(), "; ",
             finder.overview(), ". ", hint, hint.empty() ? "Name " : " Otherwise name ",
             lacking.size() == 1 ? "it" : "them", " in the options: '", join(lacking, "=COLUMN, "),
             "=COLUMN'"));
}

}  // namespace crowd
