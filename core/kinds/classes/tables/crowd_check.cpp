// crowd_check: one row per problem in the input, errors first.

#include <array>

#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_check_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {
    {{"problem"}, {"severity"}, {"count"}, {"example"}, {"advice"}}};

std::unique_ptr<Rows> open(const Query& query) {
  auto rows = std::make_unique<ListedRows>();
  InputProblems problems = group_of(query).data.problems;
  if (auto warning = weak_evidence_warning(group_of(query).data.votes, {}, query.runtime)) {
    problems.push_back(std::move(*warning));
  }
  for (const Severity severity : {Severity::error, Severity::warning}) {
    for (const InputProblem& problem : problems) {
      if (problem.severity != severity) continue;
      rows->add({problem.name, severity == Severity::error ? "error" : "warning", problem.count,
                 Value::text_or_null(problem.example), problem.advice});
    }
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_check", .columns = kColumns, .input = Input::problems, .open = open};

}  // namespace crowd::crowd_check_table
