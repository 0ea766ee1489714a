// crowd_calibration: one row per bin of confidence, with the accuracy found there on gold that the
// fits never saw.

#include <array>

#include "core/kinds/classes/quality/evaluation.h"
#include "core/kinds/classes/quality/method_list.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_calibration_table {
namespace {

constexpr std::array<ColumnSpec, 4> kColumns = {
    {{"bin"}, {"confidence"}, {"accuracy"}, {"gold_items"}}};

constexpr std::array kOptions = {
    integer_option("bins", "10", 1, 10000, "The most bins that the gold items are cut into"),
    kFoldsOption,
};

std::unique_ptr<Rows> open(const Query& query) {
  Context context = make_context(query.runtime.host());
  const Candidate candidate = method_in_force(query.options);
  const HeldOut held_out =
      predict_held_out(ScoringTask::of(group_of(query).data, query.options, context),
                       candidate.method, candidate.options, context, group_of(query).history);
  auto rows = std::make_unique<ListedRows>();
  for (const CalibrationBin& bin :
       calibration_bins(held_out.predictions, query.options.integer("bins"))) {
    rows->add({rows->size() + 1, bin.confidence, bin.accuracy, bin.gold_items});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_calibration",
    .columns = kColumns,
    .options = kOptions,
    .input = Input::votes,
    .open = open,
};

}  // namespace crowd::crowd_calibration_table
