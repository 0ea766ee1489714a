#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/votes.h"
#include "core/kinds/classes/quality/distances.h"
#include "core/math/agreement.h"

namespace crowd {

struct AgreementRequest {
  Scale scale = Scale::nominal;  // Alpha's. The other metrics ask only whether labels are equal.
  // Each class as a number: needed by the interval and ratio scales, and not negative for ratio.
  std::vector<double> numbers = {};
  bool with_intervals = true;
  std::uint64_t seed = 0;
  std::optional<WorkerId> anonymous = {};  // Each vote of this worker is another person's.
};

// One result per Metric, in time linear in the votes.
std::array<Agreement, kMetricNames.size()> measure_agreement(const Votes& votes,
                                                             const AgreementRequest& request,
                                                             Runtime& runtime);

}  // namespace crowd
