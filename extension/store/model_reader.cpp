#include "extension/store/model_reader.h"

#include <algorithm>
#include <utility>

#include "core/ingest/interner.h"
#include "extension/store/stored_items.h"

namespace crowd {
namespace {

constexpr sqlite3_int64 kListRows = 25;

bool finds_item(const Plan::Condition& condition) {
  return condition.column == 0 && finds_one_key(condition.test);
}

bool lists_items(const Plan::Condition& condition) {
  return condition.column == 0 && condition.test == Match::in_list;
}

bool is_left_to_sqlite(const Plan::Condition& condition, const ModelTyping& typing) {
  const Match test = condition.test;
  return typing[condition.column].is_mixed && test != Match::equals &&
         (finds_one_key(test) || test == Match::in_list);
}

ValueList lookup_keys(const ValueList& items) {
  Interner keys;
  for (std::size_t at = 0; at < items.size(); ++at) keys.intern(lookup_key(items[at]));
  return keys.release();
}

std::vector<std::string_view> column_names(std::span<const ColumnSpec> columns) {
  std::vector<std::string_view> names;
  for (const ColumnSpec& column : columns) names.push_back(column.name);
  names.emplace_back("id");
  return names;
}

}  // namespace

void choose_model_plan(sqlite3_index_info& info, std::span<const ColumnSpec> columns,
                       const ModelTyping& typing) {
  // A list is read again for each lookup, and SQLite is right about it on a typed column.
  const bool is_typed = typing[0].affinity != Affinity::none || typing[0].is_mixed;
  bool has_lookup = false;
  for (int index = 0; index < info.nConstraint; ++index) {
    const auto& constraint = info.aConstraint[index];
    has_lookup |= constraint.usable != 0 && constraint.iColumn == 0 &&
                  constraint.op == SQLITE_INDEX_CONSTRAINT_EQ &&
                  sqlite3_vtab_in(&info, index, -1) == 0;
  }
  Plan plan;
  plan.take_conditions(info, columns, !is_typed || !has_lookup);
  for (auto& usage : std::span(info.aConstraintUsage, info.nConstraint)) {
    if (usage.argvIndex > 0 && is_left_to_sqlite(plan.conditions[usage.argvIndex - 1], typing)) {
      usage.omit = 0;
    }
  }
  if (std::ranges::any_of(plan.conditions, lists_items)) {
    info.estimatedCost = 250 * plan.cost_factor(columns);
    if (is_typed) info.estimatedRows = kListRows;
    return;
  }
  if (std::ranges::any_of(plan.conditions, finds_item)) {
    info.estimatedCost = 8 * plan.cost_factor(columns);
    return;
  }
  // A scan for each term of an OR must seem cheaper than one, unless SQLite compares as we do.
  const bool compares_alike = std::ranges::all_of(plan.conditions, [&](const auto& condition) {
    const Affinity affinity = typing[condition.column].affinity;
    return is_range(condition.test) ? affinity == Affinity::numeric : affinity != Affinity::none;
  });
  info.estimatedCost =
      Plan::kScanCost * (compares_alike || !plan.filters() ? plan.cost_factor(columns) : 0.1);
  if (typing[0].affinity != Affinity::numeric) plan.prefer_inner_loop(info, columns);
}

// Another connection cannot change what a statement sees, but its own can.
void ModelReader::check_generation() {
  if (generation_ && changes_seen_ == shadow_.connection->model_changes) return;
  const std::int64_t generation = info_.open_complete().get("generation").integer();
  const std::int64_t items_before = std::exchange(items_, info_.get("items").integer());
  info_.close();
  if (generation != generation_.value_or(generation)) {
    throw Error(concat(shadow_.title(),
                       " got another fit while this query was reading it; run the query again"));
  }
  if (std::exchange(filter_generation_, generation) != generation || items_before != items_ ||
      changes_seen_ != shadow_.connection->model_changes) {
    filter_.forget_rows();
  }
  generation_ = generation;
  changes_seen_ = shadow_.connection->model_changes;
}

std::optional<CaseRule> ModelReader::case_rule(std::size_t column) {
  if (columns_[column].kind != ColumnKind::label) return std::nullopt;
  if (!label_case_) {
    ShadowRows fits(shadow_, kFitsTable, {"options"});
    label_case_ = case_rule_named(fits.step() ? Options::parse(fits[0].bytes()).text("case") : "");
  }
  return label_case_;
}

void ModelReader::scan(std::size_t column, const std::function<void(const Value&)>& visit) {
  shadow_.scan(layout_, {columns_[column].name}, [&](Row row) { visit(row[0]); });
}

void ModelReader::start(const char* plan_text, Arguments values) {
  if (rows_ != nullptr) std::exchange(rows_, nullptr)->reset();
  check_generation();
  if (const std::string_view text = plan_text != nullptr ? plan_text : ""; text != plan_text_) {
    plan_ = Plan::decode(0, plan_text);
    plan_text_ = text;
  }
  filter_.start(*this, plan_.conditions, values);
  further_keys_ = {};
  next_key_ = 0;
  rows_seen_ = 0;
  changes_at_start_ = changes_seen_;
  const auto& tests = filter_.tests();
  const auto item = std::ranges::find_if(tests, finds_item, &KeyFilter::Test::condition);
  const auto list = std::ranges::find_if(tests, lists_items, &KeyFilter::Test::condition);
  if (item == tests.end() && list == tests.end()) {
    if (!all_) all_.emplace(shadow_, layout_, column_names(columns_));
    rows_ = &*all_;
  } else {
    if (!by_key_) by_key_.emplace(shadow_, layout_, column_names(columns_), "WHERE s.lookup = ?1");
    if (item == tests.end()) further_keys_ = lookup_keys(list->keys.values());
    // A list starts with NULL, which finds nothing.
    rows_ = &by_key_->seek(item != tests.end() ? lookup_key(item->value.view()) : Value());
  }
  advance();
}

bool ModelReader::step() {
  while (!rows_->step()) {
    if (next_key_ == further_keys_.size()) return false;
    rows_->seek(further_keys_[next_key_++]);
  }
  ++rows_seen_;
  return true;
}

bool ModelReader::passes() {
  return std::ranges::all_of(filter_.tests(), [&](const KeyFilter::Test& test) {
    return is_left_to_sqlite(test.condition, typing_) ||
           filter_.passes(*this, test, cell(test.condition.column));
  });
}

void ModelReader::advance() {
  check_generation();
  while (step()) {
    if (passes()) return;
  }
  const bool read_all = all_ && rows_ == &*all_;
  rows_ = nullptr;
  // Item updates may add and delete rows under an open cursor, as in any table.
  if (read_all && changes_at_start_ == changes_seen_ && rows_seen_ != items_) {
    throw shadow_.damage(layout_,
                         concat("has ", counted(rows_seen_, "row"), " in place of ", items_));
  }
}

void ModelReader::close() {
  if (rows_ != nullptr) std::exchange(rows_, nullptr)->reset();
  info_.close();
  generation_.reset();
  label_case_.reset();
}

}  // namespace crowd
