#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "core/engine/item_pass.h"
#include "core/ingest/column_names.h"
#include "core/ingest/item_columns.h"

// A source whose answers are not classes: what a kind expects of it, and what was read.
namespace crowd {

enum class CellType : std::uint8_t {
  number,    // Finite. Anything else is an error, but for NA and the like, which are blank.
  name,      // Compared as labels are, under the option case.
  verbatim,  // Every spelling is a value of its own.
};

enum class Presence : std::uint8_t { required, optional, absent };

// A column of the answer. It gets an option of its name.
struct AnswerField {
  SourceColumn column;
  CellType type;
  std::string_view description = {};  // Of that option.
  Presence presence = Presence::required;
  std::uint8_t dictionary = 0;  // Names and verbatim values with the same number share their ids.
  std::string_view noun = "label";  // Of a name, in messages.
  std::string_view spelling_problem = "label_spelling";
};

// The columns of a source, or of its gold.
struct AnswerForm {
  std::span<const AnswerField> fields;
  // The answer is one cell, so a blank is no vote, a second row of a worker is a repeat, the source
  // may be a sheet, and gold may be one of its columns. Otherwise every row is kept.
  bool is_one_cell = false;
  Presence item = Presence::required;
  Presence worker = Presence::required;  // Ignored for gold. worker=none is always allowed.
  SourceColumn item_column = kItemColumn;
};

using NameId = std::uint32_t;
constexpr NameId kNoName = ~NameId{0};

// Rows by item, and within an item by worker, then by their names and then by their numbers, so
// that the source's order is gone. A cell is blank if it is empty, or the option missing lists it.
struct AnswerRows {
  std::vector<std::uint32_t> starts{0};  // Where each item's rows begin, and then their number.
  std::vector<WorkerId> workers;         // Empty for gold.
  // Both by field and then by row. A field has one of the two, or neither if its column is absent.
  std::vector<std::vector<double>> numbers;  // NaN for a blank.
  std::vector<std::vector<NameId>> names;    // kNoName for a blank.
  std::vector<std::string> columns;          // The source's name for each field; empty if absent.

  std::uint32_t size() const { return starts.back(); }
  auto of(ItemId item) const { return std::views::iota(starts[item], starts[item + 1]); }
  bool has(ItemId item) const { return item + 1 < starts.size() && !of(item).empty(); }
};

// The answers of one fit. All ids follow key order.
struct Answers {
  // An item may have no rows, if all were blank. Without an item column there is one, NULL; rows
  // with a blank in an optional item column belong to that one too.
  ValueList items;
  ValueList workers;
  std::optional<WorkerId> anonymous;    // Stands for the rows without a worker. It is the first.
  std::vector<ValueList> dictionaries;  // Spelled as in the source. Gold may add entries.
  AnswerRows rows;

  // Gold with an item column is by item, like the rows; has() is false for every item if there is
  // none. Gold without one has all its rows under item 0, less those with a name in dictionary 0
  // that no vote has.
  AnswerRows gold;
  std::size_t gold_form = 0;  // Which of the kind's forms it has.
  bool gold_has_items = true;

  std::shared_ptr<const ItemGroups> parts, tasks;  // Null without per= and pair=.
  std::uint64_t skipped = 0;                       // Rows that gave no vote, repeats aside.
  InputProblems problems;
};

}  // namespace crowd
