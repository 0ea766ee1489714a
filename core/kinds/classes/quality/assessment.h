#pragma once

#include <vector>

#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/quality/workers.h"

namespace crowd {

// Each worker's quality under a fit, with the gold used as its way of sampling allows, and with
// reference workers judged by one another. `model` is that of these votes and this fit, if the
// caller has fitted it already.
std::vector<WorkerQuality> assess_workers(const Votes& votes, const Fit& fit, Runtime& runtime,
                                          const LeaveOneOut* model = nullptr);

}  // namespace crowd
