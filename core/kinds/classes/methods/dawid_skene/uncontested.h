#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/confusion.h"

// Votes that nothing contradicts. Where the evidence is thin, a confusion-matrix model can read a
// lone or unanimous vote as another class; such an item follows its workers' records instead.
namespace crowd {

// Per worker: P(true | given), at [given * classes + true].
constexpr std::string_view kRecordBlock = "record";

// From the expected counts of the items that have several votes or a pin, and from `history`.
std::vector<double> worker_records(const Votes& votes, const ConfusionModel& counts,
                                   std::span<const double> history, Runtime& runtime);

// Labels each lone vote by its worker's record. A unanimous item that the dense `posterior`
// overrules gets its label back if all of its workers' records are for that.
void uphold_uncontested(const Votes& votes, std::span<const double> records, Posterior& posterior,
                        Runtime& runtime);

}  // namespace crowd
