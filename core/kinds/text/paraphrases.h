#pragma once

#include "core/kinds/text/error_rates.h"
#include "core/kinds/text/medoids.h"

// Answers that word one meaning in different ways, as translations do.
namespace crowd::text {

// From 0 for transcripts to 1 for paraphrases. `of_row` has the edits against each item's medoid.
double measure_looseness(const Transcripts& transcripts, std::span<const Edits> of_row,
                         bool pins_gold, Runtime& runtime);

// By worker, an error rate from its distances to pinned gold, or else to answers with other words.
// A result would favour its own authors, and equal paraphrases are often copies of one machine's.
// Some answers must differ.
std::vector<double> rates_from_distances(const Transcripts& transcripts, const Medoids& medoids,
                                         std::span<const Edits> of_row, bool pins_gold,
                                         Runtime& runtime);

}  // namespace crowd::text
