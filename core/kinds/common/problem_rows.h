#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/engine/rows.h"
#include "core/ingest/input_problem.h"

// How crowd_check and crowd_summary show input problems.
namespace crowd {

// The gravest first.
std::unique_ptr<Rows> problem_rows(const InputProblems& problems);

// The summary's notes: the misreadings, the fit's own `notes`, and the names of other problems.
// `of_source` may be null.
std::string summary_notes(std::vector<std::string> notes, const InputProblems* of_source,
                          const InputProblems& of_group);

std::string unconverged_note(std::int64_t iterations);

}  // namespace crowd
