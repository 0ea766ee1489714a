// crowd_share: one row per part and class, with the share of the items that truly have the class.

#include <array>
#include <cmath>

#include "core/base/text.h"
#include "core/kinds/classes/decisions/options.h"
#include "core/kinds/classes/decisions/shares.h"
#include "core/math/distributions.h"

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

constexpr std::array kOptions = {kPerOption, kPairOption, kWithinOption,
                                 population_option("future"), kLevelOption};

std::unique_ptr<Rows> open(const Query& query) {
  const Options& options = query.options;
  const double reach = normal_reach(options.real("level"));
  const UnpinnedFit fit = unpinned_fit_of(query);
  const std::vector<CheckedPart> parts = checked_parts(fit, options, query.runtime);
  auto rows = std::make_unique<ListedRows>();
  for (const ShareRow& row : estimate_shares(fit, parts, options, query.runtime)) {
    query.runtime.poll(200);
    const CheckedPart& part = parts[row.part];
    const double target = std::pow(options.real("within") / reach, 2) - row.future_variance;
    std::vector<std::string> notes = part.notes;
    if (!row.share) {
      notes = {why_no_interval(part, options)};
    } else if (target < 0) {
      notes.push_back(concat("within=", options.text("within"), " is out of reach: checking all ",
                             part.items.size(), " items gives ",
                             format_fixed(reach * std::sqrt(row.future_variance), 3),
                             "; label more items, or pass population=items"));
    }
    const auto share = [&](double Interval::* field) {
      return row.share ? Value((*row.share).*field) : Value();
    };
    rows->add({part.key, fit.data.classes[row.label], share(&Interval::value),
               share(&Interval::low), share(&Interval::high), row.judged_share, part.items.size(),
               part.gold.size(), row.estimate.checks_for(target, kFewestGold),
               Value::text_or_null(join(notes, "; "))});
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
