#pragma once

#include <array>

#include "core/base/option_spec.h"
#include "core/kinds/classes/decisions/options.h"
#include "core/kinds/classes/quality/agreement_options.h"

namespace crowd {

inline constexpr std::array kReportOptions = {
    plain_option("title", OptionType::text, "",
                 "The page's heading, in place of the source's name"),
    plain_option("names", OptionType::text, "", "A table or view of people: worker and name"),
    plain_option("items", OptionType::text, "",
                 "A table or view of item, and text or link or both"),
    kScaleOption,
    kPerOption,
    kPairOption,
    kLevelOption,
    population_option("future"),
    kMaxErrorOption,
};

}  // namespace crowd
