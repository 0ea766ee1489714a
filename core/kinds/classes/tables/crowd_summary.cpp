// crowd_summary: one row per fit.

#include <array>
#include <map>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_summary_table {
namespace {

constexpr std::array<ColumnSpec, 12> kColumns = {{
    {"method"},
    {"options"},
    {"votes"},
    {"items"},
    {"workers"},
    {"classes"},
    {"skipped"},
    {"iterations"},
    {"converged"},
    {"objective"},
    {"log_likelihood"},
    {"notes"},
}};

std::string notes_of(const Dataset& data, const Fit& fit, Runtime& runtime) {
  std::vector<std::string> notes = fit.notes;
  if (const auto warning = weak_evidence_warning(data.votes, fit.parameters, runtime)) {
    notes.insert(notes.begin(), warning->advice);
  }
  if (const auto note = picked_gold_note(data.votes, fit.parameters, runtime)) {
    notes.push_back(*note);
  }
  if (!fit.converged) {
    notes.push_back(
        concat("stopped after ", counted(fit.iterations, "round"), " without converging"));
  }
  std::map<std::string_view, std::uint64_t> counts;
  std::vector<std::string> misreadings;
  const auto add = [&](const InputProblems& problems) {
    for (const InputProblem& problem : problems) {
      if (problem.is_misreading && !counts.contains(problem.name)) {
        (problem.severity == Severity::note ? notes : misreadings)
            .push_back(valid_utf8(problem.advice));
      }
      if (problem.severity != Severity::note) counts[problem.name] += problem.count;
    }
  };
  if (data.source_problems) add(*data.source_problems);
  add(data.problems);
  notes.insert(notes.begin(), misreadings.begin(), misreadings.end());
  std::vector<std::string> warnings;
  warnings.reserve(counts.size());
  for (const auto& [name, count] : counts) warnings.push_back(concat(name, " (", count, ')'));
  if (!warnings.empty()) notes.push_back("see crowd_check for " + join(warnings));
  return join(notes, "; ");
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
    .name = "crowd_summary", .columns = kColumns, .stored_in = "fits", .open = open};

}  // namespace crowd::crowd_summary_table
