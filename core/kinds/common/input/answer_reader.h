#pragma once

#include <vector>

#include "core/engine/source_table.h"
#include "core/kinds/common/answers.h"

namespace crowd {

struct GroupAnswers {
  OwnedValue key;
  Answers answers;
};

struct SourceAnswers {
  Options columns;                   // The options that would name those that were found.
  std::vector<GroupAnswers> groups;  // In key order. Without by= there is exactly one.
  InputProblems problems;            // With by=, those that belong to no single group.
};

// Under resolved options. What a fit must refuse is among the problems, but for a missing column
// and a limit, which throw a ProblemError.
SourceAnswers read_answers(SourceTable& source, const AnswerForm& form,
                           std::span<const AnswerForm> gold_forms, const Options& options,
                           Runtime& runtime);

}  // namespace crowd
