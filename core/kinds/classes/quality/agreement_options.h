#pragma once

#include "core/base/options.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/quality/agreement.h"

namespace crowd {

constexpr OptionSpec kScaleOption =
    choice_option("scale", "nominal", "nominal|ordinal|interval|ratio",
                  "How far apart two labels are, for Krippendorff's alpha");
constexpr OptionSpec kMetricOption =
    choice_option("metric", "", "alpha|fleiss|gwet|raw",
                  "Only this metric; without it the aggregate gives alpha, and the relation all");

// From the options scale and seed. Throws if the classes do not suit the scale.
AgreementRequest agreement_request(const Dataset& data, const Options& options,
                                   std::string_view scale_for_text = "ordinal with classes=[...]");

}  // namespace crowd
