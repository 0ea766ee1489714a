// crowd_compare: one row per pair of parts and class, with the first part's share less the
// second's.

#include <array>

#include "core/kinds/classes/decisions/comparison.h"
#include "core/kinds/classes/decisions/options.h"

namespace crowd::crowd_compare_table {
namespace {

constexpr std::array<ColumnSpec, 8> kColumns = {{
    {"part_a", ColumnKind::group},
    {"part_b", ColumnKind::group},
    {"label", ColumnKind::label},
    {"difference"},
    {"low"},
    {"high"},
    {"higher", ColumnKind::group},
    {"notes"},
}};

constexpr std::array kOptions = {kPerOption, kPairOption, population_option("items"), kLevelOption};

std::unique_ptr<Rows> open(const Query& query) {
  if (!query.options.has("per")) {
    throw Error("name the column that holds the systems or parts to compare, with per=COLUMN");
  }
  const UnpinnedFit fit = unpinned_fit_of(query);
  const std::vector<CheckedPart> parts = checked_parts(fit, query.options, query.runtime);
  if (parts.size() == 1 && !query.options.has("by")) {
    throw Error(concat("every item has ", describe(parts.front().key), " in ",
                       quote(query.options.text("per")),
                       ", so there is nothing to compare; name another column with per="));
  }
  auto rows = std::make_unique<ListedRows>();
  compare_parts(fit, parts, query.options, query.runtime, [&](const Difference& row) {
    const auto end = [&](double Interval::* field) {
      return row.interval ? Value((*row.interval).*field) : Value();
    };
    Value higher;
    if (row.interval && !row.interval->holds(0)) {
      higher = row.interval->value > 0 ? row.first.key : row.second.key;
    }
    rows->add({row.first.key, row.second.key, fit.data.classes[row.label], end(&Interval::value),
               end(&Interval::low), end(&Interval::high), higher, Value::text_or_null(row.notes)});
  });
  return rows;
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_compare",
                                         .columns = kColumns,
                                         .options = kOptions,
                                         .input = Input::unpinned_fit,
                                         .open = open};

}  // namespace crowd::crowd_compare_table
