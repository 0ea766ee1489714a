// crowd_agreement as an aggregate: one metric, without its interval.

#include <algorithm>
#include <array>

#include "core/kinds/classes/quality/agreement_options.h"
#include "extension/sqlite/values.h"
#include "extension/table/vote_aggregate.h"

namespace crowd {
namespace {

constexpr std::array kOptions = {kMetricOption, kScaleOption};

void finish(sqlite3_context* call, const Query& query) {
  AgreementRequest request = agreement_request(query.group.data, query.options);
  request.with_intervals = false;
  const auto results = measure_agreement(query.group.data.votes, request, query.context);
  const std::string_view metric =
      query.options.has("metric") ? query.options.text("metric") : "alpha";
  set_result(call, results[std::ranges::find(kMetricNames, metric) - kMetricNames.begin()].value);
}

}  // namespace

void register_crowd_agreement(const SharedConnection& connection) {
  register_vote_aggregate(connection, {.name = "crowd_agreement",
                                       .options = kOptions,
                                       .input = Input::votes,
                                       .takes_gold = false,
                                       .finish = finish});
}

}  // namespace crowd
