#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/engine/source_table.h"
#include "core/ingest/item_columns.h"

namespace crowd {

// All but the first are sheets, with a column per worker, per class and per item.
enum class SourceLayout : std::uint8_t { long_table, wide, counts, transposed };
SourceLayout layout_named(std::string_view option_value);

// Which columns of a source hold what, under the source's own names. Empty means none.
struct VoteColumns {
  SourceLayout layout = SourceLayout::long_table;
  std::string item, worker, label;
  std::vector<std::string> cells;  // Of a sheet; with a `label`, the one column of counts.
  std::string by, time, gold, probability;
  bool has_row_ids = false;                 // id() is no column, but the rowid or the row's number.
  bool is_anonymous = false;                // `worker` is no column.
  std::vector<ItemColumns::Name> of_items;  // Those of per= and pair=.

  // The column that names a row.
  const std::string& id() const { return layout == SourceLayout::transposed ? worker : item; }
  // The options that would name these columns.
  Options as_options() const;
};

struct GoldColumns {
  std::string item, label, by;
};

// Both throw a ProblemError that lists the columns and shows the option to pass.
VoteColumns find_vote_columns(SourceTable& source, const Options& options);
GoldColumns find_gold_columns(SourceTable& gold, const VoteColumns& votes);

}  // namespace crowd
