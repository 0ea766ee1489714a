#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/classes/misreadings/sheet_sample.h"

namespace crowd {

// Finds columns of a wide sheet that are not workers, such as a column of notes. The sign is that
// most of a column's values occur in no other column.
class OddColumnCheck {
 public:
  struct OddColumn {
    std::size_t column;
    std::uint64_t cells = 0;  // Those that no other column has.
    std::uint64_t values = 0;
    Value example = {};
    bool is_on_scale = true;  // They are all whole numbers at, or next to, the shared ones.
  };

  OddColumnCheck(std::size_t columns, const ValueList& missing);

  void see(std::size_t column, const Value& label);
  // Leaves in `alike` the other columns that hold anything.
  std::vector<OddColumn> find(std::vector<std::size_t>& alike) const;

 private:
  struct Use {
    std::size_t first_column;
    std::uint64_t cells = 0;
    bool shared = false;
  };

  Interner labels_;  // Those that mean "missing" come first.
  std::size_t missing_labels_;
  std::vector<Use> uses_;
  std::vector<std::uint64_t> cells_;
  std::string scratch_;
};

// "wide", "counts" or "transposed"; empty if the table does not look like a sheet. `id` is the
// column that names the rows.
std::string_view likely_layout(const SheetSample& sample, std::string_view id);

// For layout=wide: another layout, and columns that are no workers. `odd` is null if the user chose
// the classes, and `listed` says that they chose the columns. `id` is the item column.
void check_wide_sheet(const SheetSample& sample, const OddColumnCheck* odd, bool listed,
                      std::string_view id, InputProblems& problems);

// For layout=transposed: another layout, and columns that are no items, such as names or times.
// `id` is the worker column.
void check_transposed_sheet(const SheetSample& sample, const OddColumnCheck& odd,
                            const ReadingRules& rules, std::string_view id,
                            InputProblems& problems);

}  // namespace crowd
