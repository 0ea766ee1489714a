#include "core/kinds/classes/quality/agreement_options.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/quality/review.h"

namespace crowd {

AgreementRequest agreement_request(const Dataset& data, const Options& options,
                                   std::string_view scale_for_text) {
  const std::string_view scale = options.text("scale");
  AgreementRequest request{
      .scale = static_cast<Scale>(std::ranges::find(kScaleNames, scale) - kScaleNames.begin()),
      .seed = static_cast<std::uint64_t>(options.integer("seed")),
      .anonymous = anonymous_worker(data)};
  if (request.scale == Scale::nominal) return request;
  if (options.has("metric") && options.text("metric") != "alpha") {
    throw Error(concat("metric=", options.text("metric"), " only asks whether labels are equal; ",
                       "drop scale=", scale, ", or use metric=alpha"));
  }
  if (request.scale == Scale::ordinal) {
    if (data.votes.ordered() || data.votes.classes() < 2) return request;
    throw Error(
        "scale=ordinal needs ordered classes, and these are text; list them in order, as "
        "in classes=[low, mid, high]");
  }
  for (ClassId label = 0; label < data.votes.classes(); ++label) {
    const Value number = number_of(data.classes[label]);
    if (number.is_null() || !std::isfinite(number.real())) {
      throw Error(concat("scale=", scale, " needs finite numbers, and one label is ",
                         describe(data.classes[label]),
                         "; leave it out with missing=[...], or use scale=", scale_for_text));
    }
    if (request.scale == Scale::ratio && number.real() < 0) {
      throw Error(concat("scale=ratio needs labels of 0 or more, and one is ",
                         describe(data.classes[label]), "; use scale=interval"));
    }
    request.numbers.push_back(number.real());
  }
  return request;
}

}  // namespace crowd
