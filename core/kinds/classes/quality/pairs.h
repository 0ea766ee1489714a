#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"
#include "core/kinds/classes/quality/leave_one_out.h"

namespace crowd {

enum class PairFlag : std::uint8_t { ok, correlated, clone };

std::string_view flag_name(PairFlag flag);

struct WorkerPair {
  WorkerId first;  // The lower id.
  WorkerId second;
  std::uint32_t shared;
  PairFlag flag;
  double agreement;
  std::optional<double> kappa;  // Cohen's. None if both always give one label.
  // How far the errors that they share exceed those of independent workers with their skills, in
  // standard errors. None with too few shared items.
  std::optional<double> shared_error_z;
};

// Visits, in order, each pair with at least `fewest` shared items. A worker's several votes on an
// item count as its commonest.
void for_each_pair(const Votes& votes, const LeaveOneOut& model, std::uint32_t fewest,
                   Runtime& runtime, const std::function<void(const WorkerPair&)>& visit);

// The same as a list, unless it would exceed max_memory.
std::vector<WorkerPair> compare_workers(const Votes& votes, const LeaveOneOut& model,
                                        Runtime& runtime, std::uint32_t fewest = 1);

}  // namespace crowd
