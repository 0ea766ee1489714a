#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/text/estimator.h"

namespace crowd::text {

// The least supported first.
std::vector<ItemId> most_disputed_texts(const Transcripts& transcripts, const TextFit& fit,
                                        bool pins_gold, Runtime& runtime);

Html text_sections(const Transcripts& transcripts, const TextFit& fit,
                   std::span<const ItemId> disputed, const ReportNames& names, Runtime& runtime);

}  // namespace crowd::text
