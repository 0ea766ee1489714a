// crowd_share: one row per part and class, with the share of the items that truly have the class.

#include "core/kinds/classes/decisions/unpinned_fit.h"
#include "core/kinds/common/decisions/decision_rows.h"

namespace crowd::crowd_share_table {
namespace {

constexpr std::array kOptions = {kPerOption, kPairOption, kWithinOption,
                                 population_option("future"), kLevelOption};

std::unique_ptr<Rows> open(const Query& query) {
  return share_rows(unpinned_fit_of(query), query.options.real("within"), query);
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_share",
                                         .columns = kShareColumns,
                                         .options = kOptions,
                                         .input = Input::unpinned_fit,
                                         .open = open};

}  // namespace crowd::crowd_share_table
