#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/model/votes.h"
#include "core/kinds/classes/quality/leave_one_out.h"

namespace crowd {

constexpr double kZ95 = 1.959964;

enum class WorkerFlag : std::uint8_t { ok, too_new, random, constant, inverted };

std::string_view flag_name(WorkerFlag flag);

struct WorkerQuality {
  std::uint32_t votes = 0;
  // The share of right votes, with a 95% interval. None if no other voter and no pin ever checks
  // the worker.
  std::optional<double> accuracy;
  std::optional<double> accuracy_low;
  std::optional<double> accuracy_high;
  WorkerFlag flag = WorkerFlag::too_new;
};

inline bool is_flagged(const WorkerQuality& worker) {
  return worker.flag != WorkerFlag::ok && worker.flag != WorkerFlag::too_new;
}

// Judges each worker by the pins and by the other workers' votes, never by its own. What users
// see comes from assessment.h, which also asks how the pins were chosen.
std::vector<WorkerQuality> assess_workers(const Votes& votes, const LeaveOneOut& model,
                                          Runtime& runtime);

}  // namespace crowd
