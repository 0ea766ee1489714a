#pragma once

#include <optional>
#include <string>

#include "core/kinds/text/slots.h"

// From the winning words back to text, in the workers' own spelling, spacing and punctuation.
namespace crowd::text {

// Of the item's rows that have just these words, the one whose spelling most of them share.
// `weights`, by worker, break ties.
std::optional<std::uint32_t> row_with_words(const Transcripts& transcripts, ItemId item,
                                            Words words, std::span<const double> weights,
                                            Aligner& aligner);

// For words that nobody wrote in full. Each word, and what stands between two, is copied from the
// answer that has it and is nearest to the result, in its words and in how most workers spell them.
// There must be a winner.
std::string compose_text(const Transcripts& transcripts, ItemId item,
                         std::span<const Slots::Winner> winners, std::span<const double> weights,
                         Runtime& runtime);

}  // namespace crowd::text
