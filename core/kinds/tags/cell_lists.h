#pragma once

#include <string_view>

#include "core/base/value_list.h"

// Several tags in one cell.
namespace crowd::tags {

enum class CellForm : std::uint8_t {
  single,
  list,
  broken_list,  // It opens like a JSON array of tags, and is none.
};

// Appends the cell's tags: those of a JSON array, those between separators, or else the cell
// itself. An array may have Python's single quotes, or a set's braces. An array within it is a path
// in a taxonomy, and becomes one tag with " > " between its steps. `separator` may be empty.
CellForm append_tags(const Value& cell, std::string_view separator, ValueList& tags);

}  // namespace crowd::tags
