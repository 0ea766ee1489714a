#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/marks/estimate.h"

// Workers held against the consensus, and against each other; the consensus against gold.
namespace crowd::marks {

std::vector<WorkerRecord> worker_records(const MarkTable& table, const Estimate& estimate,
                                         Runtime& runtime);
std::vector<Measure> worker_measures(const MarkTable& table, const Estimate& estimate,
                                     Runtime& runtime);
std::vector<Agreement> sheet_agreement(const MarkTable& table, std::uint64_t seed,
                                       Runtime& runtime);
GoldScore score_against_gold(const MarkTable& table, const Estimate& estimate, Runtime& runtime);

}  // namespace crowd::marks
