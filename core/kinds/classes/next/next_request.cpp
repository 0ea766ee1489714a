#include "core/kinds/classes/next/next_request.h"

#include <limits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/column_finder.h"
#include "core/ingest/skipped_names.h"
#include "core/kinds/classes/input/columns.h"

namespace crowd {
namespace {

// A column with the name that it has among the votes, or else with a usual one.
std::string take_role(ColumnFinder& free, const SourceColumn& role, const Options& options) {
  const std::string column = free.take(free.lookup(options.text(role.name)));
  return column.empty() ? free.take_usual(role) : column;
}

[[noreturn]] void refuse_list(std::string_view option, const SourceTable& table,
                              const ColumnFinder& free, std::string_view role) {
  throw Error(concat("cannot find the ", role, " column of ", table.title(), ", which ", option,
                     "= names; ", free.overview(), ". Make a view that calls it ", role));
}

ListColumns find_item_list_columns(SourceTable& table, const Options& options) {
  ColumnFinder free(table.title(), table.column_names());
  ListColumns columns;
  columns.by = free.take(free.lookup(options.text("by")));
  columns.item = take_role(free, kItemColumn, options);
  if (columns.item.empty()) columns.item = free.take_called(kItemColumn, {"id"});
  if (columns.item.empty() && free.names().size() == 1) columns.item = free.take_first();
  if (columns.item.empty()) refuse_list("items", table, free, "item");
  return columns;
}

ListColumns find_available_columns(SourceTable& table, const Options& options) {
  ColumnFinder free(table.title(), table.column_names());
  ListColumns columns;
  columns.by = free.take(free.lookup(options.text("by")));
  columns.item = take_role(free, kItemColumn, options);
  columns.worker = take_role(free, kWorkerColumn, options);
  if (columns.worker.empty() && free.names().size() == 1) columns.worker = free.take_first();
  // With both, the votes could hold either.
  if (columns.worker.empty() && (free.lookup("id").empty() || free.lookup("name").empty())) {
    columns.worker = free.take_called(kWorkerColumn, {"id", "name"});
  }
  if (columns.worker.empty()) refuse_list("available", table, free, "worker");
  return columns;
}

bool is_list(const Options& given, std::string_view name) {
  const auto found = given.entries().find(name);
  return found != given.entries().end() && found->second.type == OptionType::list;
}

std::unique_ptr<SourceTable> open_available(const SourceTable& source, std::string_view name) {
  auto table = source.other_table(name);
  try {
    table->sql_name();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_input) throw;
    throw Error(concat("option available takes a table, or workers in brackets, as in ",
                       "available=[ann, bo]; ", error.what()));
  }
  return table;
}

// The gold of an item without votes reaches no fit, so it is read here again.
void read_pinned(const SourceTable& source, const Options& options, GroupedNames& pinned,
                 Runtime& runtime) {
  VoteColumns votes;
  votes.item = options.text("item");
  votes.label = options.text("label");
  votes.by = options.text("by");
  const auto gold = source.other_table(options.text("gold"));
  const GoldColumns columns = find_gold_columns(*gold, votes);
  const CaseRule rule = case_rule_named(options.text("case"));
  SkippedNames missing(listed_values(options, "missing"), rule, runtime);
  SkippedNames classes(listed_values(options, "classes"), rule, runtime);
  std::vector<std::string> list{columns.item, columns.label};
  if (!columns.by.empty()) list.push_back(columns.by);
  gold->scan(list, [&](Row row) {
    runtime.poll(1);
    if (is_blank(row[0]) || is_blank(row[1]) || missing.has(row[1])) return;
    if (!classes.empty() && !classes.has(row[1])) return;
    (columns.by.empty() ? pinned.for_all() : pinned.for_group(row[2])).items.push_back(row[0]);
  });
}

std::uint32_t count_or_unlimited(const Options& options, std::string_view name) {
  return options.has(name) ? static_cast<std::uint32_t>(options.integer(name))
                           : std::numeric_limits<std::uint32_t>::max();
}

}  // namespace

void GroupedNames::read(SourceTable& table, const ListColumns& columns, Runtime& runtime) {
  std::vector<std::string> list;
  if (!columns.item.empty()) list.push_back(columns.item);
  if (!columns.worker.empty()) list.push_back(columns.worker);
  const std::size_t names = list.size();
  if (!columns.by.empty()) list.push_back(columns.by);
  double bytes = 0;
  table.scan(list, [&](Row row) {
    runtime.poll(1);
    if (is_blank(row[0]) || is_blank(row[names - 1])) return;
    for (const Value& name : row.first(names)) {
      // Each is kept, keyed and sorted.
      bytes += 40 + (name.has_bytes() ? 2 * static_cast<double>(name.bytes().size()) : 0);
    }
    runtime.require_memory(bytes, "a table of items or workers");
    ListedNames& listed = columns.by.empty() ? for_all() : for_group(row.back());
    if (!columns.item.empty()) listed.items.push_back(row[0]);
    if (!columns.worker.empty()) listed.workers.push_back(row[names - 1]);
  });
}

ListedNames& GroupedNames::for_group(const Value& group_key) {
  const std::uint32_t group = keys_.intern(key_of(group_key));
  if (group == by_group_.size()) {
    spellings_.push_back(is_blank(group_key) ? Value() : group_key);
    by_group_.emplace_back();
  }
  return by_group_[group];
}

const ListedNames& GroupedNames::of(const Value& group_key) const {
  const std::uint32_t group = keys_.find(key_of(group_key));
  return group == Interner::kAbsent ? shared_ : by_group_[group];
}

NextRequest::NextRequest(const Options& in_force, const Options& given, const SourceTable& source,
                         Runtime& runtime)
    : rule{in_force.real("settle"), count_or_unlimited(in_force, "min_votes"),
           count_or_unlimited(in_force, "max_votes")},
      budget(count_or_unlimited(in_force, "budget")),
      spread(in_force.real("spread")),
      worker_case(case_rule_named(in_force.text("worker_case"))),
      declared_classes(static_cast<std::uint32_t>(in_force.list("classes").size())),
      only_worker(key_of(in_force.text("for"))),
      skipped_items(
          index_of(name_keys(listed_values(in_force, "skip_items"), CaseRule::keep, runtime))),
      skipped_workers(
          index_of(name_keys(listed_values(in_force, "skip_workers"), worker_case, runtime))) {
  if (in_force.has("for") && only_worker.view().is_null()) {
    throw Error("option for is blank; name a worker or leave the option out");
  }
  if (is_list(given, "available")) {
    limit = Available::workers;
    for (const std::string& worker : given.list("available")) {
      if (is_blank(worker)) throw Error("option available holds a blank name; remove it");
      available.for_all().workers.push_back(key_of(worker));
    }
  } else if (given.has("available")) {
    const auto table = open_available(source, given.text("available"));
    const ListColumns columns = find_available_columns(*table, in_force);
    limit = columns.item.empty() ? Available::workers : Available::pairs;
    available.read(*table, columns, runtime);
  }
  if (!in_force.has("items")) return;
  const auto table = source.other_table(in_force.text("items"));
  items.read(*table, find_item_list_columns(*table, in_force), runtime);
  if (in_force.has("gold") && in_force.text("gold_use") != "score") {
    read_pinned(source, in_force, pinned, runtime);
  }
}

}  // namespace crowd
