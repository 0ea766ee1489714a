#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/marks/estimate.h"

namespace crowd::marks {

// Those whose workers differ most from the consensus.
std::vector<ItemId> most_disputed_items(const MarkTable& table, const Estimate& estimate,
                                        Runtime& runtime);

Html report_sections(const MarkTable& table, const Estimate& estimate,
                     std::span<const ItemId> disputed, const ReportNames& names, Runtime& runtime);

}  // namespace crowd::marks
