#include "core/kinds/classes/input/columns.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/ingest/column_finder.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/kind.h"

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
int rows_to_header(SourceTable& source) {
  int place = 0;
  for (const ValueList& row : source.first_rows(10)) {
    ++place;
    std::size_t headings = 0;
    for (std::size_t at = 0; at < row.size(); ++at) {
      headings += row[at].is_text() && starts_a_header(row[at].bytes()) ? 1 : 0;
    }
    if (headings >= std::min<std::size_t>(row.size(), 2)) return place;
  }
  return 0;
}

// For a source whose columns were not found: what seems to have gone wrong and its cure, in whole
// sentences, or nothing.
std::string diagnose_import(SourceTable& source, const std::vector<std::string>& columns,
                            bool read_as_wide) {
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
  if (const int skip = rows_to_header(source)) {
    return concat("A title row seems to have been taken as the header: drop the table and import ",
                  "again with .import --csv --skip ", skip, " FILE TABLE.");
  }
  for (const Separator& separator : kSeparators) {
    if (columns.size() > 1 || first.find(separator.mark) == std::string::npos) continue;
    return concat("The file seems to have been imported with the wrong separator, as it uses ",
                  separator.name, ": drop the table and import again with ", separator.commands,
                  ".");
  }
  const auto has = [&](const SourceColumn& column) {
    return std::ranges::any_of(columns,
                               [&](const auto& name) { return is_usual_name(column, name); });
  };
  if (!has(kItemColumn) && !number_of(first).is_null()) {
    return "The file seems to have no header row: drop the table, create it with the columns item, "
           "worker and label, and import again.";
  }
  if (!read_as_wide && columns.size() >= 3 && !has(kWorkerColumn) && !has(kLabelColumn)) {
    return "If it is a wide sheet, with one column per worker, pass layout=wide.";
  }
  return {};
}

using Names = std::vector<std::string>;

void find_wide_columns(ColumnFinder& free, const Options& options, VoteColumns& columns) {
  for (const std::string& name : options.list("workers")) {
    const std::string column = free.take_named("workers", name);
    if (column.empty() || std::ranges::count(columns.workers, column) > 0) {
      throw Error(
          concat("option workers lists ", quote(name), " twice or blank; correct the list"));
    }
    columns.workers.push_back(column);
  }
  if (columns.item.empty()) columns.item = free.take_usual(kItemColumn);
  if (columns.item.empty()) columns.item = free.take_called(kItemColumn, {"id"});
  if (!options.has("workers")) columns.workers = free.names();
}

}  // namespace

Options VoteColumns::as_options() const {
  Options options;
  options.set("item", item);
  if (workers.empty()) options.set("worker", worker).set("label", label);
  return options;
}

VoteColumns find_vote_columns(SourceTable& source, const Options& options) {
  const Names names = source.column_names();
  ColumnFinder free(source.title(), names);
  VoteColumns columns;
  const auto named = [&](std::string_view option) {
    return free.take_named(option, options.text(option));
  };
  columns.by = named("by");
  columns.time = named("time");
  columns.gold = named("gold_column");
  const std::span<const SourceColumn> roles = kClassesKind.columns;
  const std::array found = {&columns.item, &columns.worker, &columns.label};
  for (std::size_t at = 0; at < roles.size(); ++at) *found[at] = named(roles[at].name);

  const bool wide = options.text("layout") == "wide";
  if (wide) find_wide_columns(free, options, columns);
  for (std::size_t at = 0; at < roles.size() && !wide; ++at) {
    if (found[at]->empty()) *found[at] = free.take_usual(roles[at]);
  }
  Names lacking;
  for (std::size_t at = 0; at < (wide ? 1 : roles.size()); ++at) {
    if (!found[at]->empty()) continue;
    if (!wide && source.is_query() && names.size() == roles.size()) *found[at] = free.take_first();
    if (found[at]->empty()) lacking.emplace_back(roles[at].name);
  }
  if (!lacking.empty()) {
    const std::string accident = diagnose_import(source, names, wide);
    refuse_column(
        "missing_column", join(lacking),
        concat("cannot find the ", join(lacking, " or "), " column of ", source.title(), "; ",
               free.overview(), ". ", accident, accident.empty() ? "Name " : " Otherwise name ",
               lacking.size() == 1 ? "it" : "them", " in the options: '",
               join(lacking, "=COLUMN, "), "=COLUMN'"));
  }
  if (wide && columns.workers.empty()) {
    refuse_column("missing_column", "workers",
                  concat(source.title(), " has no worker columns; ", free.overview(),
                         ". Name them with workers=[...]"));
  }
  if (!columns.gold.empty() && columns.gold == columns.label) {
    throw Error("label and gold_column name the same column; choose another for one of them");
  }
  return columns;
}

GoldColumns find_gold_columns(SourceTable& gold, const VoteColumns& votes) {
  ColumnFinder free("the gold " + gold.title(), gold.column_names());
  GoldColumns columns;
  columns.by = free.take(free.lookup(votes.by));
  const bool only_two = free.names().size() == 2;
  columns.item = free.take(free.lookup(votes.item));
  if (columns.item.empty()) columns.item = free.take_usual(kItemColumn);
  columns.label = free.take(free.lookup(votes.label));
  if (columns.label.empty()) columns.label = free.take_usual(kLabelColumn);
  if (columns.item.empty()) columns.item = free.take_called(kItemColumn, {"id"});
  if (columns.label.empty()) {
    columns.label = free.take_called(kLabelColumn, {"truth", "gold", "truelabel", "goldlabel"});
  }
  if (only_two && columns.item.empty()) columns.item = free.take_first();
  if (only_two && columns.label.empty()) columns.label = free.take_first();
  if (!columns.item.empty() && !columns.label.empty()) return columns;
  refuse_column(
      "missing_column", columns.item.empty() ? "item" : "label",
      concat("cannot find the item and label columns of the gold ", gold.title(), "; ",
             free.overview(), ". Make a view that calls them item and label, and if this is an ",
             "imported file, check its separator"));
}

}  // namespace crowd
