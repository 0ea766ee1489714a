#include "extension/sqlite/selection.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/digest.h"
#include "core/base/random.h"
#include "extension/sqlite/interrupt_probe.h"

namespace crowd {
namespace {

// A relation with more rows is indexed on one column only, whose runs are few.
constexpr std::size_t kMostRowsForFullIndex = 1 << 24;

}  // namespace

Selection::Selection(sqlite3* db, std::span<const ColumnSpec> columns, std::unique_ptr<RowSet> rows)
    : db_(db), columns_(columns), rules_(columns.size()), rows_(std::move(rows)) {
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const ColumnKind kind = columns[at].kind;
    if (kind != ColumnKind::worker && kind != ColumnKind::label) continue;
    const std::string_view option = kind == ColumnKind::label ? "case" : "worker_case";
    rules_[at] = case_rule_named(rows_->options().text(option));
  }
}

void Selection::scan(std::size_t column, const std::function<void(const Value&)>& visit) {
  for (std::size_t row = 0; row < rows_->size(); row = rows_->run_end(row, column)) {
    count_step();
    visit(rows_->cell(row, column));
  }
}

// Values share a bucket if they are equal as keys, or read as the same number.
std::uint64_t Selection::bucket_of(const Value& value, std::size_t column) {
  if (const Value number = number_of(value); !number.is_null()) {
    return std::bit_cast<std::uint64_t>(number.real() + 0.0);
  }
  const std::optional<CaseRule> rule = rules_[column];
  const Value key = rule ? name_key_of(value, *rule, scratch_) : key_of(value);
  return key.has_bytes() ? hash_bytes(key.bytes()) : 1;
}

void Selection::start(std::span<const Plan::Condition> conditions, Arguments values) {
  filter_.start(*this, conditions, values);
  indexed_columns_.clear();
  std::uint64_t hash = 0;
  for (const KeyFilter::Test& test : filter_.tests()) {
    const std::size_t column = test.condition.column;
    const bool affordable = indexed_columns_.empty() || rows_->size() <= kMostRowsForFullIndex ||
                            columns_[column].kind == ColumnKind::group;
    if (!finds_one_key(test.condition.test) || !affordable) continue;
    indexed_columns_.push_back(column);
    hash = mix_bits(hash + bucket_of(test.value.view(), column));
  }

  index_ = nullptr;
  row_ = 0;
  run_until_ = rows_->size();
  if (!indexed_columns_.empty() && std::exchange(looked_up_before_, true)) {
    auto found = indexes_.find(indexed_columns_);
    if (found == indexes_.end()) found = indexes_.emplace(indexed_columns_, build_index()).first;
    index_ = &found->second;
    wanted_hash_ = static_cast<std::uint32_t>(hash);
    next_run_ = index_->heads[wanted_hash_ & (index_->heads.size() - 1)];
    run_until_ = 0;
  }
  seek_match();
}

std::size_t Selection::indexed_run_end(std::size_t row) {
  std::size_t end = rows_->size();
  for (const std::size_t column : indexed_columns_)
    end = std::min(end, rows_->run_end(row, column));
  return end;
}

Selection::Index Selection::build_index() {
  Index index;
  for (std::size_t row = 0; row < rows_->size(); row = indexed_run_end(row)) {
    count_step();
    if (index.runs.size() == kEnd) throw std::bad_alloc();
    std::uint64_t hash = 0;
    for (const std::size_t column : indexed_columns_) {
      hash = mix_bits(hash + bucket_of(rows_->cell(row, column), column));
    }
    index.runs.push_back({row, static_cast<std::uint32_t>(hash), kEnd});
  }
  index.heads.assign(std::bit_ceil(index.runs.size() + 1), kEnd);
  // Backwards, so that each chain is in row order.
  for (auto run = static_cast<std::uint32_t>(index.runs.size()); run-- > 0;) {
    count_step();
    index.runs[run].next =
        std::exchange(index.heads[index.runs[run].hash & (index.heads.size() - 1)], run);
  }
  return index;
}

bool Selection::enter_next_run() {
  while (index_ != nullptr && next_run_ != kEnd) {
    const Index::Run& run = index_->runs[next_run_];
    next_run_ = run.next;
    if (run.hash != wanted_hash_) continue;
    row_ = run.begin;
    run_until_ = indexed_run_end(row_);
    return true;
  }
  return false;
}

void Selection::seek_match() {
  while (row_ < run_until_ || enter_next_run()) {
    count_step();
    const auto& tests = filter_.tests();
    const auto failed = std::ranges::find_if(tests, [&](const KeyFilter::Test& test) {
      return !filter_.passes(*this, test, cell(test.condition.column));
    });
    if (failed != tests.end()) {
      row_ = rows_->run_end(row_, failed->condition.column);
      continue;
    }
    matches_until_ = run_until_;
    for (const KeyFilter::Test& test : tests) {
      matches_until_ = std::min(matches_until_, rows_->run_end(row_, test.condition.column));
    }
    return;
  }
  row_ = rows_->size();
}

void Selection::count_step() {
  if (++steps_ % (1 << 17) == 0) InterruptProbe(db_).throw_if_interrupted();
}

}  // namespace crowd
