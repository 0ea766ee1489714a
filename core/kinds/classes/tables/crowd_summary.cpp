// crowd_summary: one row per fit.

#include "core/base/text.h"
#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/result.h"
#include "core/kinds/common/columns.h"
#include "core/kinds/common/problem_rows.h"

namespace crowd::crowd_summary_table {
namespace {

std::string notes_of(const Dataset& data, const Fit& fit, Runtime& runtime) {
  std::vector<std::string> notes = fit.notes;
  if (const auto warning = weak_evidence_warning(data.votes, fit.parameters, runtime)) {
    notes.insert(notes.begin(), warning->advice);
  }
  if (const auto note = picked_gold_note(data.votes, fit.parameters, runtime)) {
    notes.push_back(*note);
  }
  if (!fit.converged) notes.push_back(unconverged_note(fit.iterations));
  return summary_notes(std::move(notes), data.source_problems.get(), data.problems);
}

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  const Fit& fit = *group_of(query).fit;
  auto rows = std::make_unique<ListedRows>();
  rows->add({group_of(query).estimator->name, Options(query.options).merge(fit.chosen).to_json(),
             data.votes.size(), data.items.size(), data.votes.workers(), data.votes.classes(),
             data.skipped, fit.iterations, fit.converged, fit.objective, fit.log_likelihood,
             Value::text_or_null(notes_of(data, fit, query.runtime))});
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_summary", .columns = kSummaryColumns, .stored_in = "fits", .open = open};

}  // namespace crowd::crowd_summary_table
