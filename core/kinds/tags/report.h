#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/tags/estimates.h"

namespace crowd::tags {

// Those with the most doubt about their tags first.
std::vector<ItemId> most_disputed_items(const TagFit& fit, Runtime& runtime);

Html tag_sections(const TagFit& fit, std::span<const ItemId> disputed, const ReportNames& names,
                  Runtime& runtime);

}  // namespace crowd::tags
