// crowd_share: one row per part and class, with the share of the items that truly have the class.

#include <array>

#include "core/kinds/classes/decisions/options.h"
#include "core/kinds/classes/decisions/shares.h"

namespace crowd::crowd_share_table {
namespace {

constexpr std::array<ColumnSpec, 10> kColumns = {{
    {"part", ColumnKind::group},
    {"label", ColumnKind::label},
    {"share"},
    {"low"},
    {"high"},
    {"judged_share"},
    {"items"},
    {"gold_items"},
    {"gold_needed"},
    {"notes"},
}};

constexpr std::array kOptions = {kPerOption, kWithinOption, population_option("future"),
                                 kLevelOption};

std::unique_ptr<Rows> open(const Query& query) {
  const Group& group = group_of(query);
  const std::vector<CheckedPart> parts = checked_parts(group, query.options, query.runtime);
  auto rows = std::make_unique<ListedRows>();
  for (const ShareRow& row : estimate_shares(group, parts, query.options, query.runtime)) {
    query.runtime.poll(100);
    const CheckedPart& part = parts[row.part];
    const auto share = [&](double Interval::* field) {
      return row.share ? Value((*row.share).*field) : Value();
    };
    rows->add({part.key, group.data.classes[row.label], share(&Interval::value),
               share(&Interval::low), share(&Interval::high), row.judged_share, part.items.size(),
               part.gold.size(), row.gold_needed, Value::text_or_null(row.notes)});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_share",
                                         .columns = kColumns,
                                         .options = kOptions,
                                         .input = Input::unpinned_fit,
                                         .open = open};

}  // namespace crowd::crowd_share_table
