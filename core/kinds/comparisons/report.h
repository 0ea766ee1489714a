#pragma once

#include <span>

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/comparisons/agreement.h"
#include "core/kinds/comparisons/judges.h"
#include "core/kinds/comparisons/standings.h"

// The report's sections on comparisons. One that has nothing to show is empty.
namespace crowd::comparisons {

Html leaderboard_section(const Comparisons& data, std::span<const Standing> standings,
                         bool are_log_odds, double level);
Html side_bias_section(std::span<const JudgeProfile> judges, const ReportNames& names);
Html disputes_section(const Comparisons& data, std::span<const Dispute> disputes,
                      const ReportNames& names);

}  // namespace crowd::comparisons
