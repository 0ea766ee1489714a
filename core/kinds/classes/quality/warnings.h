#pragma once

#include <optional>
#include <string>

#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/kinds/classes/model/parameters.h"
#include "core/kinds/classes/model/votes.h"

// What users should know before they believe a confidence, whatever the method. `parameters` are
// those of the fit, or empty if there is none.
namespace crowd {

// If the votes cannot show how often the labels are wrong, and there is too little random gold to.
std::optional<InputProblem> weak_evidence_warning(const Votes& votes, const Parameters& parameters,
                                                  Runtime& runtime);

// If gold_sample is unknown, and the gold looks picked.
std::optional<std::string> picked_gold_note(const Votes& votes, const Parameters& parameters,
                                            Runtime& runtime);

}  // namespace crowd
