// crowd_compare: one row per pair of parts and class, with the first part's share less the
// second's.

#include "core/kinds/classes/decisions/unpinned_fit.h"
#include "core/kinds/common/decisions/decision_rows.h"

namespace crowd::crowd_compare_table {
namespace {

std::unique_ptr<Rows> open(const Query& query) {
  return compare_rows(unpinned_fit_of(query), query);
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_compare",
                                         .columns = kCompareColumns,
                                         .options = kCompareOptions,
                                         .input = Input::unpinned_fit,
                                         .open = open};

}  // namespace crowd::crowd_compare_table
