// crowd_agreement: one row per measure of how far the workers agree.

#include <array>

#include "core/kinds/classes/quality/agreement_options.h"
#include "core/kinds/classes/result.h"
#include "core/kinds/common/columns.h"

namespace crowd::crowd_agreement_table {
namespace {

constexpr std::array kOptions = {kMetricOption, kScaleOption};

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  auto rows = std::make_unique<ListedRows>();
  for (const Agreement& result : requested_agreement(data, query.options, true, query.runtime)) {
    rows->add({result.metric, result.value, result.low, result.high, result.items, result.note});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_agreement",
    .columns = kAgreementColumns,
    .options = kOptions,
    .input = Input::votes,
    .open = open,
};

}  // namespace crowd::crowd_agreement_table
