#pragma once

#include "core/base/options.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/quality/agreement.h"

namespace crowd {

constexpr OptionSpec kScaleOption =
    choice_option("scale", "nominal", "nominal|ordinal|interval|ratio",
                  "How far apart two labels are: for alpha, or for the one metric asked for");
constexpr OptionSpec kMetricOption = choice_option(
    "metric", "", "alpha|fleiss|gwet|raw|icc1|icc2|icc3|icc1k|icc2k|icc3k",
    "Only this metric; without it the aggregate gives alpha, and the relation the first four");

// The option scale. Throws if the option metric does not take it.
Scale scale_of(const Options& options);
// The option metric, unless it is absent or an intraclass correlation.
std::optional<Metric> metric_of(const Options& options);
inline bool asks_for_intraclass(const Options& options) {
  return options.text("metric").starts_with("icc");
}

// From the options scale and seed. Throws if the classes do not suit the scale.
AgreementRequest agreement_request(const Dataset& data, const Options& options,
                                   std::string_view scale_for_text = "ordinal with classes=[...]");

// The rows of crowd_agreement: that of the option metric, or those of kMetricNames.
std::vector<Agreement> requested_agreement(const Dataset& data, const Options& options,
                                           bool needs_intervals, Runtime& runtime);

}  // namespace crowd
