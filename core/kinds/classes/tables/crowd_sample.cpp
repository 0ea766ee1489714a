// crowd_sample: one row per item to check by hand, drawn at random within each part.

#include "core/kinds/classes/decisions/unpinned_fit.h"
#include "core/kinds/common/decisions/decision_rows.h"

namespace crowd::crowd_sample_table {
namespace {

std::unique_ptr<Rows> open(const Query& query) {
  return sample_rows(frame_of(group_of(query).data), query);
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_sample",
                                         .columns = kSampleColumns,
                                         .options = kSampleOptions,
                                         .input = Input::votes,
                                         .open = open};

}  // namespace crowd::crowd_sample_table
