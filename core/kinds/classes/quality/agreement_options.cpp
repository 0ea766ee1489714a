#include "core/kinds/classes/quality/agreement_options.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/quality/review.h"

namespace crowd {

namespace {

// For the metrics that are computed on numbers. An ordinal class counts as its place.
Agreement agreement_on_numbers(const Votes& votes, const AgreementRequest& request,
                               const Options& options, Runtime& runtime) {
  runtime.require_memory(20 * static_cast<double>(votes.size()), "agreement");
  std::vector<double> numbers = request.numbers;
  while (numbers.size() < votes.classes()) numbers.push_back(static_cast<double>(numbers.size()));
  std::vector<WorkerId> workers;
  std::vector<double> values;
  workers.reserve(votes.size());
  values.reserve(votes.size());
  for (const auto [worker, label] : votes.all()) {
    runtime.poll(1);
    workers.push_back(worker);
    values.push_back(numbers[label]);
  }
  const RatedItems rated{votes.starts(), workers, values, request.anonymous};
  if (asks_for_intraclass(options)) {
    return intraclass_correlation(rated, options.text("metric"), runtime);
  }
  return weighted_agreement(rated, request.scale, metric_of(options), numbers, runtime).front();
}

}  // namespace

std::optional<Metric> metric_of(const Options& options) {
  const auto at = std::ranges::find(kMetricNames, options.text("metric")) - kMetricNames.begin();
  return at < std::ssize(kMetricNames) ? std::optional(static_cast<Metric>(at)) : std::nullopt;
}

Scale scale_of(const Options& options) {
  const std::string_view name = options.text("scale");
  const auto scale = static_cast<Scale>(std::ranges::find(kScaleNames, name) - kScaleNames.begin());
  if (scale == Scale::ratio && options.has("metric") && metric_of(options) != Metric::alpha) {
    throw Error(concat("metric=", options.text("metric"), " does not take scale=ratio; drop the ",
                       "scale, or use metric=alpha"));
  }
  return scale == Scale::nominal && asks_for_intraclass(options) ? Scale::interval : scale;
}

AgreementRequest agreement_request(const Dataset& data, const Options& options,
                                   std::string_view scale_for_text) {
  const std::string_view scale = options.text("scale");
  AgreementRequest request{.scale = scale_of(options),
                           .seed = static_cast<std::uint64_t>(options.integer("seed")),
                           .anonymous = anonymous_worker(data)};
  if (request.scale == Scale::nominal) return request;
  if (metric_of(options) == Metric::raw) {
    throw Error(concat("metric=raw only asks whether labels are equal; drop scale=", scale,
                       ", or use metric=alpha"));
  }
  if (request.scale == Scale::ordinal) {
    if (data.votes.ordered() || data.votes.classes() < 2) return request;
    throw Error(
        "scale=ordinal needs ordered classes, and these are text; list them in order, as "
        "in classes=[low, mid, high]");
  }
  const std::string asker = asks_for_intraclass(options) ? concat("metric=", options.text("metric"))
                                                         : concat("scale=", scale);
  for (ClassId label = 0; label < data.votes.classes(); ++label) {
    const Value number = number_of(data.classes[label]);
    if (number.is_null() || !std::isfinite(number.real())) {
      throw Error(concat(asker, " needs finite numbers, and one label is ",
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

std::vector<Agreement> requested_agreement(const Dataset& data, const Options& options,
                                           bool needs_intervals, Runtime& runtime) {
  AgreementRequest request = agreement_request(data, options);
  request.with_intervals = needs_intervals;
  const std::optional<Metric> only = metric_of(options);
  const bool has_scale = request.scale != Scale::nominal;
  if (has_scale && options.has("metric") && only != Metric::alpha) {
    return {agreement_on_numbers(data.votes, request, options, runtime)};
  }
  auto results = measure_agreement(data.votes, request, runtime);
  if (only) return {results[static_cast<std::size_t>(*only)]};
  for (const Metric metric : {Metric::fleiss, Metric::gwet}) {
    Agreement& result = results[static_cast<std::size_t>(metric)];
    if (!has_scale || request.scale == Scale::ratio || !result.value) continue;
    result.note += concat("; unweighted: add metric=", result.metric, " to weigh by the scale");
  }
  return {results.begin(), results.end()};
}

}  // namespace crowd
