#include "extension/store/model_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/ingest/interner.h"
#include "extension/sqlite/barrier.h"
#include "extension/store/stored_items.h"

namespace crowd {
namespace {

// In a plan's number: the last value is the list of an IN on item.
constexpr int kHasList = 1;
constexpr double kScanCost = 1e6;
constexpr double kListRows = 25;

bool finds_item(const Plan::Condition& condition) {
  return condition.column == 0 && condition.test != Match::differs;
}

std::vector<std::string_view> column_names() {
  std::vector<std::string_view> names;
  for (const ColumnSpec& column : model_columns()) names.push_back(column.name);
  names.emplace_back("id");
  return names;
}

}  // namespace

std::array<ColumnSpec, kModelColumns> model_columns() {
  const auto shown = relation_stored_in(kItemsTable).columns;
  std::array<ColumnSpec, kModelColumns> columns;
  for (std::size_t at = 0; at < kModelColumns; ++at) {
    const std::string_view name = kItemsTable.fields[at].name;
    const auto found = std::ranges::find(shown, name, &ColumnSpec::name);
    columns[at] = {name, found != shown.end() ? found->kind : ColumnKind::group};
  }
  return columns;
}

void choose_model_plan(sqlite3_index_info& info) {
  Plan::choose(info, model_columns(), 0);
  const Plan plan = Plan::decode(info.idxNum, info.idxStr);
  if (std::ranges::any_of(plan.conditions, finds_item)) return;
  for (int index = 0; index < info.nConstraint; ++index) {
    if (info.aConstraint[index].usable == 0 || info.aConstraint[index].iColumn != 0 ||
        sqlite3_vtab_in(&info, index, -1) == 0 ||
        sqlite3_stricmp(sqlite3_vtab_collation(&info, index), "BINARY") != 0) {
      continue;
    }
    sqlite3_vtab_in(&info, index, 1);
    info.aConstraintUsage[index] = {static_cast<int>(plan.conditions.size() + 1), 0};
    info.idxNum = kHasList;
    info.estimatedRows = kListRows;
    info.estimatedCost = (10 * kListRows) + (info.estimatedCost / kScanCost);
    return;
  }
  info.estimatedCost += kScanCost;
}

// Another connection cannot change what a statement sees, but its own can.
void ModelReader::check_generation() {
  if (generation_ && changes_seen_ == shadow_.connection->model_changes) return;
  const std::int64_t generation = info_.open_complete().get("generation").integer();
  items_ = info_.get("items").integer();
  info_.close();
  if (generation != generation_.value_or(generation)) {
    throw Error(concat(shadow_.title(),
                       " got another fit while this query was reading it; run the query again"));
  }
  generation_ = generation;
  changes_seen_ = shadow_.connection->model_changes;
}

Value ModelReader::literal_key(const Value& value, std::size_t column) {
  if (columns_[column].kind != ColumnKind::label || !value.is_text()) return key_of(value);
  if (!label_case_) {
    ShadowRows fits(shadow_, kFitsTable, {"options"});
    label_case_ = case_rule_named(fits.step() ? Options::parse(fits[0].bytes()).text("case") : "");
  }
  return name_key_of(value, *label_case_, scratch_);
}

void ModelReader::add_keys_of_list(sqlite3_value* list) {
  Interner keys;
  sqlite3_value* value = nullptr;
  int code = sqlite3_vtab_in_first(list, &value);
  for (; code == SQLITE_OK && value != nullptr; code = sqlite3_vtab_in_next(list, &value)) {
    keys.intern(lookup_key(read_value(value)));
  }
  if (code != SQLITE_DONE) check(shadow_.db(), code);
  further_keys_ = keys.release();
}

void ModelReader::start(int plan_number, const char* plan_text, Arguments values) {
  if (rows_ != nullptr) std::exchange(rows_, nullptr)->reset();
  check_generation();
  if (const std::string_view text = plan_text != nullptr ? plan_text : ""; text != plan_text_) {
    plan_ = Plan::decode(0, plan_text);
    plan_text_ = text;
  }
  literals_.clear();
  for (std::size_t at = 0; at < plan_.conditions.size(); ++at) {
    const Plan::Condition& condition = plan_.conditions[at];
    if (condition.test == Match::lookup) continue;  // SQLite checks those itself.
    literals_.push_back(
        {condition, OwnedValue(literal_key(read_value(values[at]), condition.column))});
  }
  further_keys_ = {};
  next_key_ = 0;
  rows_seen_ = 0;
  const auto item = std::ranges::find_if(plan_.conditions, finds_item);
  if (item == plan_.conditions.end() && plan_number != kHasList) {
    if (!all_) all_.emplace(shadow_, kItemsTable, column_names());
    rows_ = &*all_;
  } else {
    if (!by_key_) by_key_.emplace(shadow_, kItemsTable, column_names(), "WHERE s.lookup = ?1");
    if (plan_number == kHasList) add_keys_of_list(values.back());
    // A list starts with NULL, which finds nothing.
    rows_ = &by_key_->seek(plan_number == kHasList
                               ? Value()
                               : lookup_key(read_value(values[item - plan_.conditions.begin()])));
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
  return std::ranges::all_of(literals_, [&](const Literal& literal) {
    const auto [test, column] = literal.condition;
    const Value value = cell(column);
    return !value.is_null() &&
           (literal_key(value, column) == literal.key.view()) == (test == Match::equals);
  });
}

void ModelReader::advance() {
  check_generation();
  while (step()) {
    if (passes()) return;
  }
  const bool read_all = all_ && rows_ == &*all_;
  rows_ = nullptr;
  if (read_all && rows_seen_ != items_) {
    throw shadow_.damage(kItemsTable,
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
