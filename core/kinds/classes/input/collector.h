#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/base/packed_values.h"
#include "core/engine/runtime.h"
#include "core/ingest/gold.h"
#include "core/ingest/interner.h"
#include "core/ingest/value_batch.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/input/probabilities.h"
#include "core/kinds/classes/input/reading_rules.h"

namespace crowd {

// The rows of one fit as they arrived. Values are numbered by their exact spelling, so that the
// costly rules of equality run once per distinct value rather than once per row.
struct CollectedRows {
  // Up to kRowsPerBlock rows. Blocks are never copied to grow, and are freed one by one.
  struct Block {
    std::vector<std::uint32_t> items, workers, labels;
    std::vector<double> times;
    std::vector<float> probabilities;
  };

  std::vector<Block> blocks;
  Interner items, workers, labels;
  Gold gold;  // From a column of the source.
  std::uint64_t count = 0;
  std::uint64_t without_item = 0;
  std::string unreadable_time;  // An example, described.
  ProbabilityCells probabilities;
};

// Turns collected rows into a Dataset, and frees them as it goes.
Dataset assemble(CollectedRows& rows, Gold& gold, const ReadingRules& rules, Runtime& runtime);

// Collects rows, from a table or from an aggregate, and turns them into a Dataset.
class Collector {
 public:
  // Both must outlive the collector.
  Collector(const ReadingRules& rules, Runtime& runtime) : rules_(rules), runtime_(runtime) {}

  // The values need to live only during the call. `time` counts under Repeats::latest, and
  // `probability` under the option of that name.
  void add(const Value& item, const Value& worker, const Value& label, const Value& time = {},
           const Value& probability = {}) {
    if (record_ != nullptr) [[unlikely]] {
      record(item, worker, label, time, probability);
      return;
    }
    if (is_blank(item)) {
      ++rows_.without_item;
      return;
    }
    const std::size_t bytes =
        ValueBatch::size_of(item) + ValueBatch::size_of(worker) + ValueBatch::size_of(label);
    if (!batch_.has_room(bytes)) make_room(bytes);
    rows_.items.prefetch(item);
    batch_.hold(0, item);
    batch_.hold(1, worker);
    batch_.hold(2, label);
    batch_.end_row();
    if (rules_.repeats == Repeats::latest) add_time(time);
    if (!rules_.probability.empty()) add_probability(label, probability);
  }
  void add_gold(const Value& item, const Value& answer);
  // For per= and pair=. `names` must outlive the collector.
  void read_item_columns(std::span<const ItemColumns::Name> names) {
    if (!names.empty()) item_columns_ = std::make_unique<ItemColumns>(names, runtime_);
  }
  void add_item_cells(const Value& item, std::span<const Value> cells) {
    item_columns_->add(item, cells);
  }
  std::uint64_t size() const { return rows_.count + batch_.rows(); }

  // From now on, rows are only written there, for another collector to replay.
  void record_in(PackedValues& record) { record_ = &record; }
  void replay(const PackedValues& record);

  // Applies the rules, with the answers of `gold` if given, else those of add_gold. What a fit
  // must refuse is among the problems; only a limit throws.
  Dataset finish(Gold* gold = nullptr) &&;

 private:
  void record(const Value& item, const Value& worker, const Value& label, const Value& time,
              const Value& probability);
  void add_time(const Value& time);
  void add_probability(const Value& label, const Value& probability);
  void make_room(std::size_t bytes);
  void flush();

  const ReadingRules& rules_;
  Runtime& runtime_;
  PackedValues* record_ = nullptr;
  CollectedRows rows_;
  std::unique_ptr<ItemColumns> item_columns_;
  ValueBatch batch_{3};
  std::vector<double> times_;
  std::vector<float> probabilities_;
};

}  // namespace crowd
