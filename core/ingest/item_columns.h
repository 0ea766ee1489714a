#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"
#include "core/ingest/value_batch.h"

namespace crowd {

// The items, grouped by a column that has one value for each, as per= and pair= name.
struct ItemGroups {
  ValueList keys;  // In key order. NULL stands for the items whose every cell is blank.
  std::vector<std::uint32_t> of_item;
};

// Collects such columns from the rows of a source. A blank cell says nothing.
class ItemColumns {
 public:
  struct Name {
    std::string option;
    std::string column;
  };

  // Both must outlive it.
  ItemColumns(std::span<const Name> names, Runtime& runtime)
      : names_(names), runtime_(runtime), columns_(names.size()), batch_(names.size() + 1) {}

  // `cells` has one value for each column.
  void add(const Value& item, std::span<const Value> cells);
  // By the column of `option`, or null if there is none. An item with two values in it is an error
  // among the problems. Every call must give the same items.
  std::shared_ptr<const ItemGroups> group(std::string_view option, const ValueList& items,
                                          InputProblems& problems);

 private:
  struct Column {
    Interner spellings;
    std::vector<std::uint32_t> key_of_spelling;  // kAbsent for a blank.
    Interner keys;
    std::vector<std::uint32_t> key_of_item;
    std::vector<std::uint32_t> other_key_of_item;  // Empty until an item has two values.
  };

  void flush();
  ItemGroups group_by(std::size_t column, std::span<const std::uint32_t> ids) const;
  void report_conflicts(std::size_t column, const ValueList& items,
                        std::span<const std::uint32_t> ids, InputProblems& problems) const;

  std::span<const Name> names_;
  Runtime& runtime_;
  Interner items_;
  std::vector<Column> columns_;
  ValueBatch batch_;  // The item's key, and then its cells.
  std::uint64_t rows_ = 0;
  std::vector<std::uint32_t> ids_;  // In items_, of the items that group() was given.
};

}  // namespace crowd
