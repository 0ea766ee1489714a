// crowd_check: one row per problem in the input, errors first.

#include <array>

#include "core/base/unicode.h"
#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_check_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {
    {{"problem"}, {"severity"}, {"count"}, {"example"}, {"advice"}}};
constexpr std::array<std::string_view, 3> kSeverities = {"note", "warning", "error"};

std::unique_ptr<Rows> open(const Query& query) {
  auto rows = std::make_unique<ListedRows>();
  InputProblems problems = group_of(query).data.problems;
  if (auto warning = weak_evidence_warning(group_of(query).data.votes, {}, query.runtime)) {
    problems.push_back(std::move(*warning));
  }
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const InputProblem& problem : problems) {
      if (problem.severity != severity) continue;
      // A cure may spell out a name that is not UTF-8.
      rows->add({problem.name, kSeverities[static_cast<std::size_t>(severity)], problem.count,
                 Value::text_or_null(valid_utf8(problem.example)), valid_utf8(problem.advice)});
    }
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_check", .columns = kColumns, .input = Input::problems, .open = open};

}  // namespace crowd::crowd_check_table
