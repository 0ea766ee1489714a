#pragma once

#include <array>

#include "core/base/option_spec.h"
#include "core/kinds/classes/quality/agreement_options.h"
#include "core/kinds/common/decisions/options.h"
#include "core/report/page.h"

namespace crowd {

inline constexpr std::array kReportOptions = {
    kTitleOption,    kNamesOption, kItemsOption, kScaleOption,
    kPerOption,      kPairOption,  kLevelOption, population_option("future"),
    kMaxErrorOption,
};

}  // namespace crowd
