#include "extension/source/columns.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/tables/kind.h"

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

// For a source whose columns were not found: what seems to have gone wrong and its cure, in whole
// sentences, or nothing.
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

std::string listed(const Names& names) {
  constexpr std::size_t kMostListed = 60;
  Names quoted;
  for (const std::string& name : names) {
    if (quoted.size() < kMostListed) quoted.push_back(quote(name));
  }
  return join(quoted) + (names.size() > kMostListed ? ", ..." : "");
}

[[noreturn]] void refuse(std::string_view problem, std::string example, std::string advice) {
  throw ProblemError({problem, Severity::error, 1, std::move(example), std::move(advice)});
}

// The columns that no role has taken yet.
class FreeColumns {
 public:
  FreeColumns(std::string title, const Names& names)
      : title_(std::move(title)), all_(names), free_(names) {}

  const Names& names() const { return free_; }
  std::string overview() const { return concat("its columns are ", listed(all_)); }

  // The column that the user means by `name`, free or not; empty if there is none.
  std::string lookup(std::string_view name) const {
    auto found = std::ranges::find(all_, ascii_lower(name), ascii_lower);
    if (found == all_.end()) found = std::ranges::find(all_, plain_name(name), plain_name);
    return found != all_.end() && !name.empty() ? *found : "";
  }

  std::string take(std::string column) {
    std::erase(free_, column);
    return column;
  }

  std::string take_named(std::string_view option, std::string_view name) {
    if (name.empty()) return {};
    const std::string column = lookup(name);
    if (!column.empty()) return take(column);
    refuse("unknown_column", std::string(name),
           concat("option ", option, " names ", quote(name), ", which is no column of ", title_,
                  "; ", overview()));
  }

  // The one free column that `matches`; empty if there is none.
  template <class Matches>
  std::string take_only(const SourceColumn& role, const Matches& matches) {
    Names candidates;
    std::ranges::copy_if(free_, std::back_inserter(candidates), matches);
    if (candidates.size() < 2) return candidates.empty() ? "" : take(candidates.front());
    refuse("ambiguous_column", listed(candidates),
           concat("several columns of ", title_, " could be the ", role.name, ": ",
                  listed(candidates), "; choose one, as in ", role.name, "=",
                  quote_name(candidates.front()), " (", overview(), ")"));
  }

  std::string take_usual(const SourceColumn& role) {
    std::string column =
        take_only(role, [&](const std::string& name) { return plain_name(name) == role.name; });
    if (!column.empty()) return column;
    return take_only(role, [&](const std::string& name) { return is_usual_name(role, name); });
  }

  std::string take_called(const SourceColumn& role,
                          std::initializer_list<std::string_view> plain_names) {
    return take_only(role, [&](const std::string& name) {
      return std::ranges::find(plain_names, plain_name(name)) != plain_names.end();
    });
  }

  std::string take_first() { return free_.empty() ? "" : take(free_.front()); }

 private:
  std::string title_;
  Names all_;
  Names free_;
};

void find_wide_columns(FreeColumns& free, const Options& options, VoteColumns& columns) {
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

VoteColumns find_vote_columns(sqlite3* db, const Source& source, const FromClause& from,
                              const Options& options) {
  const Names names = from.column_names(db);
  FreeColumns free(source.title(), names);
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
    if (!wide && source.query && names.size() == roles.size()) *found[at] = free.take_first();
    if (found[at]->empty()) lacking.emplace_back(roles[at].name);
  }
  if (!lacking.empty()) {
    const std::string accident = diagnose_import(db, from, names, wide);
    refuse("missing_column", join(lacking),
           concat("cannot find the ", join(lacking, " or "), " column of ", source.title(), "; ",
                  free.overview(), ". ", accident, accident.empty() ? "Name " : " Otherwise name ",
                  lacking.size() == 1 ? "it" : "them", " in the options: '",
                  join(lacking, "=COLUMN, "), "=COLUMN'"));
  }
  if (wide && columns.workers.empty()) {
    refuse("missing_column", "workers",
           concat(source.title(), " has no worker columns; ", free.overview(),
                  ". Name them with workers=[...]"));
  }
  if (!columns.gold.empty() && columns.gold == columns.label) {
    throw Error("label and gold_column name the same column; choose another for one of them");
  }
  return columns;
}

GoldColumns find_gold_columns(const Source& gold, const Names& names, const VoteColumns& votes) {
  FreeColumns free("the gold " + gold.title(), names);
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
  refuse("missing_column", columns.item.empty() ? "item" : "label",
         concat("cannot find the item and label columns of the gold ", gold.title(), "; ",
                free.overview(), ". Make a view that calls them item and label, and if this is an ",
                "imported file, check its separator"));
}

}  // namespace crowd
