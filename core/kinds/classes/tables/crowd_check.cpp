// crowd_check: one row per problem in the input, errors first.

#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/result.h"
#include "core/kinds/common/columns.h"
#include "core/kinds/common/problem_rows.h"

namespace crowd::crowd_check_table {
namespace {

std::unique_ptr<Rows> open(const Query& query) {
  InputProblems problems = group_of(query).data.problems;
  if (auto warning = weak_evidence_warning(group_of(query).data.votes, {}, query.runtime)) {
    problems.push_back(std::move(*warning));
  }
  return problem_rows(problems);
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_check", .columns = kCheckColumns, .input = Input::problems, .open = open};

}  // namespace crowd::crowd_check_table
