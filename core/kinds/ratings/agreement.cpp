#include "core/kinds/ratings/agreement.h"

#include <algorithm>

#include "core/kinds/common/relations.h"
#include "core/math/rating_agreement.h"

namespace crowd::ratings {
namespace {

constexpr std::array kAgreementOptions = {
    choice_option("metric", "", "alpha|fleiss|gwet|raw|icc1|icc2|icc3|icc1k|icc2k|icc3k",
                  "Only this metric; without it, the first four"),
    choice_option("scale", "interval", "nominal|ordinal|interval", "How far apart two values are")};

}  // namespace

constinit const Relation kRatingAgreement = agreement_relation(kAgreementOptions);

std::vector<Agreement> agreement_of(const Ratings& ratings, const Options& options,
                                    Runtime& runtime) {
  const RatedItems rated{ratings.rows().starts, ratings.rows().workers, ratings.values(),
                         ratings.answers().anonymous};
  const std::string_view metric = options.text("metric");
  if (metric.starts_with("icc")) return {intraclass_correlation(rated, metric, runtime)};
  const auto scale = std::ranges::find(kScaleNames, options.text("scale")) - kScaleNames.begin();
  std::optional<Metric> only;
  if (!metric.empty()) {
    only = static_cast<Metric>(std::ranges::find(kMetricNames, metric) - kMetricNames.begin());
  }
  return weighted_agreement(rated, static_cast<Scale>(scale), only, {}, runtime);
}

}  // namespace crowd::ratings
