#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/base/packed_values.h"
#include "core/base/short_bytes.h"
#include "core/engine/runtime.h"
#include "core/ingest/gold.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/input/reading_rules.h"

namespace crowd {

// The rows of one fit as they arrived. Values are numbered by their exact spelling, so that the
// costly rules of equality run once per distinct value rather than once per row.
struct CollectedRows {
  // Up to kRowsPerBlock rows. Blocks are never copied to grow, and are freed one by one.
  struct Block {
    std::vector<std::uint32_t> items, workers, labels;
    std::vector<double> times;
  };

  std::vector<Block> blocks;
  Interner items, workers, labels;
  Gold gold;  // From a column of the source.
  std::uint64_t count = 0;
  std::uint64_t without_item = 0;
  std::string unreadable_time;  // An example, described.
};

// Turns collected rows into a Dataset, and frees them as it goes.
Dataset assemble(CollectedRows& rows, Gold& gold, const ReadingRules& rules, Runtime& runtime);

// Collects rows, from a table or from an aggregate, and turns them into a Dataset.
class Collector {
 public:
  // Both must outlive the collector.
  Collector(const ReadingRules& rules, Runtime& runtime) : rules_(rules), runtime_(runtime) {}

  // The values need to live only during the call. `time` counts under Repeats::latest.
  void add(const Value& item, const Value& worker, const Value& label, const Value& time = {}) {
    if (record_ != nullptr) [[unlikely]] {
      record(item, worker, label, time);
      return;
    }
    if (is_blank(item)) {
      ++rows_.without_item;
      return;
    }
    const std::size_t bytes = size_of(item) + size_of(worker) + size_of(label);
    if (waiting_ == capacity_ || used_bytes_ + bytes > bytes_.size()) make_room(bytes);
    rows_.items.prefetch(item);
    hold(0, item);
    hold(1, worker);
    hold(2, label);
    ++waiting_;
    if (rules_.repeats == Repeats::latest) add_time(time);
  }
  void add_gold(const Value& item, const Value& answer);
  // For per= and pair=. `names` must outlive the collector.
  void read_item_columns(std::span<const ItemColumns::Name> names) {
    if (!names.empty()) item_columns_ = std::make_unique<ItemColumns>(names);
  }
  void add_item_cells(const Value& item, std::span<const Value> cells) {
    item_columns_->add(item, cells);
  }
  std::uint64_t size() const { return rows_.count + waiting_; }

  // From now on, rows are only written there, for another collector to replay.
  void record_in(PackedValues& record) { record_ = &record; }
  void replay(const PackedValues& record);

  // Applies the rules, with the answers of `gold` if given, else those of add_gold. What a fit
  // must refuse is among the problems; only a limit throws.
  Dataset finish(Gold* gold = nullptr) &&;

 private:
  static std::size_t size_of(const Value& value) {
    return value.has_bytes() ? value.bytes().size() : 0;
  }
  // Integers and text are rebuilt: copying a value whose fields were just written stalls the CPU.
  [[gnu::always_inline]] void hold(std::size_t column, const Value& value) {
    Value& held = batch_[(column * capacity_) + waiting_];
    if (value.type() == ValueType::integer) {
      held = value.integer();
      return;
    }
    if (size_of(value) == 0) {
      held = value.has_bytes() ? value.with_bytes_at("") : value;
      return;
    }
    char* const copy = &bytes_[used_bytes_];
    copy_bytes(copy, value.bytes());
    used_bytes_ += value.bytes().size();
    held = value.with_bytes_at(copy);
  }
  void record(const Value& item, const Value& worker, const Value& label, const Value& time);
  void add_time(const Value& time);
  void make_room(std::size_t bytes);
  void flush();

  const ReadingRules& rules_;
  Runtime& runtime_;
  PackedValues* record_ = nullptr;
  CollectedRows rows_;
  std::unique_ptr<ItemColumns> item_columns_;
  // Rows wait here to be interned together, column after column. It starts small: with by=, a
  // source may have a collector for every few rows.
  std::vector<Value> batch_;
  std::vector<char> bytes_;
  std::vector<double> times_;
  std::size_t capacity_ = 0;
  std::size_t waiting_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace crowd
