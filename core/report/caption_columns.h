#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/options.h"
#include "core/engine/source_table.h"

namespace crowd {

enum class CaptionTable : std::uint8_t { names, items };

inline std::string_view option_for(CaptionTable kind) {
  return kind == CaptionTable::names ? "names" : "items";
}

// The columns of the table that names= or items= gives.
struct CaptionColumns {
  // Where a value may be, best first: each row takes the first that is not blank. One choice has
  // several columns if they are read together, as a first and a last name are.
  using Choices = std::vector<std::vector<std::string>>;

  std::string key;
  bool counts_rows = false;  // The key is the row's number, in a view that has no rowid.
  std::string by;            // Empty if the table serves all groups.
  Choices text;
  Choices link;
};

// `options` name the columns of the votes. Throws if the columns cannot be told.
CaptionColumns find_caption_columns(SourceTable& table, bool is_source, CaptionTable kind,
                                    const Options& options);

}  // namespace crowd
