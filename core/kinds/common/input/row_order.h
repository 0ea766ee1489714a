#pragma once

#include "core/kinds/common/answers.h"

// The order of an item's rows, and the rule for a worker's repeated answers.
namespace crowd {

// Sorts each item's rows as AnswerRows promises. `times` is empty, or goes along.
void sort_within_items(AnswerRows& rows, std::vector<double>& times, Runtime& runtime);

// For sorted answers of one cell: applies the option repeats to every worker but the anonymous one.
void resolve_repeated_answers(Answers& answers, std::span<const double> times,
                              const Options& options, Runtime& runtime);

}  // namespace crowd
