#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/marks/estimate.h"

// Pictures of one item's marks with the consensus, each of a bounded size.
namespace crowd::marks {

// A colour for a label or a worker, which reads on a light and on a dark page.
std::string_view colour(std::uint32_t id);
Html swatch(std::uint32_t id);

// The workers' spans in rows above one another, where the item has most disagreement.
Html span_rows(const MarkTable& table, const Estimate& estimate, ItemId item,
               const ReportNames& names, Runtime& runtime);
Html box_overlay(const MarkTable& table, const Estimate& estimate, ItemId item,
                 const ReportNames& names);

}  // namespace crowd::marks
