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

bool holds_names(ColumnKind kind) {
  return kind == ColumnKind::worker || kind == ColumnKind::label;
}

}  // namespace

Value Selection::literal_key(const Value& value, std::size_t column) {
  const ColumnKind kind = columns_[column].kind;
  if (!holds_names(kind) || !value.is_text()) return key_of(value);
  const std::string_view option = kind == ColumnKind::label ? "case" : "worker_case";
  return name_key_of(value, case_rule_named(rows_->options().text(option)), scratch_);
}

// Values share a bucket if they are equal as keys, or under any affinity that SQLite may apply.
std::uint64_t Selection::bucket_of(const Value& value, std::size_t column) {
  if (const Value number = number_of(value); !number.is_null()) {
    return std::bit_cast<std::uint64_t>(number.real() + 0.0);
  }
  const Value key = literal_key(value, column);
  return key.has_bytes() ? hash_bytes(key.bytes()) : 1;
}

void Selection::start(std::span<const Plan::Condition> conditions, Arguments values) {
  filters_.clear();
  indexed_columns_.clear();
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < conditions.size(); ++at) {
    const auto [test, column] = conditions[at];
    const Value value = read_value(values[at]);
    const std::uint64_t bucket = bucket_of(value, column);
    filters_.push_back({conditions[at],
                        OwnedValue(test == Match::lookup ? Value() : literal_key(value, column)),
                        bucket});
  }
  std::ranges::sort(filters_, {}, [](const Filter& filter) { return filter.condition.column; });
  for (const Filter& filter : filters_) {
    const std::size_t column = filter.condition.column;
    const bool affordable = indexed_columns_.empty() || rows_->size() <= kMostRowsForFullIndex ||
                            columns_[column].kind == ColumnKind::group;
    if (filter.condition.test == Match::differs || !affordable) continue;
    indexed_columns_.push_back(column);
    hash = mix_bits(hash + filter.bucket);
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

bool Selection::passes(const Filter& filter) {
  const auto [test, column] = filter.condition;
  const Value value = cell(column);
  if (test == Match::lookup) return bucket_of(value, column) == filter.bucket;
  return !value.is_null() &&
         (literal_key(value, column) == filter.key.view()) == (test == Match::equals);
}

void Selection::seek_match() {
  while (row_ < run_until_ || enter_next_run()) {
    count_step();
    const auto failed =
        std::ranges::find_if(filters_, [&](const Filter& filter) { return !passes(filter); });
    if (failed != filters_.end()) {
      row_ = rows_->run_end(row_, failed->condition.column);
      continue;
    }
    matches_until_ = run_until_;
    for (const Filter& filter : filters_) {
      matches_until_ = std::min(matches_until_, rows_->run_end(row_, filter.condition.column));
    }
    return;
  }
  row_ = rows_->size();
}

void Selection::count_step() {
  if (++steps_ % (1 << 17) == 0) InterruptProbe(db_).throw_if_interrupted();
}

}  // namespace crowd
