#pragma once

#include "core/ingest/input_problem.h"

// Input problems that every kind of answer words alike.
namespace crowd {

InputProblem missing_item_problem(std::uint64_t rows);
InputProblem missing_worker_problem(std::uint64_t rows);
// `example` names a worker and an item, and `rules` the values of the option repeats.
InputProblem repeated_vote_problem(std::uint64_t extra_rows, const std::string& example,
                                   bool is_refused, std::string_view rules);
// `literal` is the time, as describe() gives it.
InputProblem unreadable_time_problem(const std::string& literal);
InputProblem gold_conflict_problem(const Value& item, const Value& answer, const Value& other);
InputProblem gold_empty_problem();

}  // namespace crowd
