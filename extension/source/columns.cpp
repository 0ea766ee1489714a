#include "extension/source/columns.h"

#include <algorithm>
#include <initializer_list>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "extension/source/import_accidents.h"

namespace crowd {
namespace {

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
  std::string take_only(Role role, const Matches& matches) {
    Names candidates;
    std::ranges::copy_if(free_, std::back_inserter(candidates), matches);
    if (candidates.size() < 2) return candidates.empty() ? "" : take(candidates.front());
    refuse("ambiguous_column", listed(candidates),
           concat("several columns of ", title_, " could be the ", role_name(role), ": ",
                  listed(candidates), "; choose one, as in ", role_name(role), "=",
                  quote_name(candidates.front()), " (", overview(), ")"));
  }

  std::string take_usual(Role role) {
    std::string column = take_only(
        role, [&](const std::string& name) { return plain_name(name) == role_name(role); });
    if (!column.empty()) return column;
    return take_only(role, [&](const std::string& name) { return usual_role(name) == role; });
  }

  std::string take_called(Role role, std::initializer_list<std::string_view> plain_names) {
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
  if (columns.item.empty()) columns.item = free.take_usual(Role::item);
  if (columns.item.empty()) columns.item = free.take_called(Role::item, {"id"});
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
  const std::array slots = {&columns.item, &columns.worker, &columns.label};
  const auto slot = [&](Role role) -> std::string& { return *slots[static_cast<int>(role)]; };
  for (const Role role : kRoles) slot(role) = named(role_name(role));

  const bool wide = options.text("layout") == "wide";
  if (wide) find_wide_columns(free, options, columns);
  for (const Role role : kRoles) {
    if (!wide && slot(role).empty()) slot(role) = free.take_usual(role);
  }
  Names lacking;
  for (const Role role : kRoles) {
    if (!slot(role).empty() || (wide && role != Role::item)) continue;
    if (!wide && source.query && names.size() == 3) slot(role) = free.take_first();
    if (slot(role).empty()) lacking.emplace_back(role_name(role));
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
  if (columns.item.empty()) columns.item = free.take_usual(Role::item);
  columns.label = free.take(free.lookup(votes.label));
  if (columns.label.empty()) columns.label = free.take_usual(Role::label);
  if (columns.item.empty()) columns.item = free.take_called(Role::item, {"id"});
  if (columns.label.empty()) {
    columns.label = free.take_called(Role::label, {"truth", "gold", "truelabel", "goldlabel"});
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
