#include "core/kinds/classes/input/collector.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/ingest/timestamp.h"
#include "core/kinds/classes/input/classes.h"

namespace crowd {
namespace {

constexpr std::size_t kRowsPerBlock = 1 << 16;
// More spellings than this cannot merge into an allowed number of classes in any real source.
constexpr std::size_t kMostLabelSpellings = 4 * kMostClasses;

}  // namespace

// A record holds votes as item, worker, label and perhaps time and probability, and gold as NULL,
// item and answer.
void Collector::record(const Value& item, const Value& worker, const Value& label,
                       const Value& time, const Value& probability) {
  record_->push_back(item.is_null() ? Value(std::string_view("")) : item);
  record_->push_back(worker);
  record_->push_back(label);
  if (rules_.repeats == Repeats::latest) record_->push_back(time);
  if (!rules_.probability.empty()) record_->push_back(probability);
  if (!is_blank(item)) ++rows_.count;
}

void Collector::add_gold(const Value& item, const Value& answer) {
  if (record_ == nullptr) {
    rows_.gold.add(item, answer);
  } else if (!answer.is_null()) {
    for (const Value& value : {Value(), item, answer}) record_->push_back(value);
  }
}

void Collector::replay(const PackedValues& record) {
  for (std::size_t at = 0; at < record.bytes();) {
    const Value first = record.take(at);
    const Value second = record.take(at);
    const Value third = record.take(at);
    if (first.is_null()) {
      add_gold(second, third);
    } else {
      const Value time = rules_.repeats == Repeats::latest ? record.take(at) : Value();
      add(first, second, third, time, rules_.probability.empty() ? Value() : record.take(at));
    }
  }
}

void Collector::add_time(const Value& time) {
  times_.push_back(time_of(time));
  if (!std::isnan(times_.back())) return;
  std::string example = describe(time);
  if (rows_.unreadable_time.empty() || example < rows_.unreadable_time) {
    rows_.unreadable_time = std::move(example);
  }
}

void Collector::add_probability(const Value& label, const Value& probability) {
  probabilities_.push_back(rows_.probabilities.read(is_blank(label) ? Value() : probability));
}

void Collector::make_room(std::size_t bytes) {
  flush();
  batch_.restart(bytes, rows_.count);
}

void Collector::flush() {
  const std::size_t waiting = batch_.rows();
  if (waiting == 0) return;
  rows_.count += waiting;
  if (rows_.count > rules_.most_votes) {
    throw ProblemError({"too_many_votes", Severity::error, rows_.count, "",
                        concat("the source is over the limit of ", rules_.most_votes,
                               " votes in one fit; split it with by=COLUMN")},
                       ErrorCode::over_limit);
  }
  auto& blocks = rows_.blocks;
  if (blocks.empty() || blocks.back().items.size() + waiting > kRowsPerBlock) {
    runtime_.poll();
    blocks.emplace_back();
  }
  CollectedRows::Block& block = blocks.back();
  const auto intern = [&](std::size_t column, Interner& interner, std::vector<std::uint32_t>& ids) {
    ids.reserve(blocks.size() > 1 ? kRowsPerBlock : 0);
    ids.resize(ids.size() + waiting);
    interner.intern(batch_.column(column), &ids[ids.size() - waiting], runtime_);
  };
  intern(0, rows_.items, block.items);
  intern(1, rows_.workers, block.workers);
  intern(2, rows_.labels, block.labels);
  block.times.insert(block.times.end(), times_.begin(), times_.end());
  times_.clear();
  block.probabilities.insert(block.probabilities.end(), probabilities_.begin(),
                             probabilities_.end());
  probabilities_.clear();
  if (rules_.classes.empty() && rows_.labels.size() > kMostLabelSpellings) {
    refuse_too_many_classes(rows_.labels.size());
  }
}

Dataset Collector::finish(Gold* gold) && {
  flush();
  Dataset data = assemble(rows_, gold != nullptr ? *gold : rows_.gold, rules_, runtime_);
  if (item_columns_) {
    data.parts = item_columns_->group("per", data.items, data.problems);
    data.tasks = item_columns_->group("pair", data.items, data.problems);
  }
  return data;
}

}  // namespace crowd
