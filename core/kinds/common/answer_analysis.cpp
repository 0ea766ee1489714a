#include <algorithm>

#include "core/kinds/common/answer_request.h"
#include "core/kinds/common/input/answer_reader.h"
#include "core/kinds/common/kind_of.h"

namespace crowd {
namespace {

bool has_error(const InputProblems& problems) {
  return std::ranges::count(problems, Severity::error, &InputProblem::severity) > 0;
}

// It lists what is wrong, and never throws for that.
void prepare(AnswerGroup& group, const Options& options, Runtime& runtime) {
  Answers& answers = group.answers;
  if (has_error(answers.problems)) return;
  try {
    group.panel = group.kind.prepare(answers, options, runtime);
  } catch (const ProblemError& error) {
    if (error.code() == ErrorCode::over_limit) throw;
    answers.problems.push_back(error.problem());
  }
}

// The group that crowd_check lists the source's own problems in.
std::unique_ptr<AnswerGroup> group_of_problems(const AnswerKind& kind, InputProblems problems) {
  auto group = std::make_unique<AnswerGroup>(Value(), kind, Answers());
  group->answers.problems = std::move(problems);
  return group;
}

Analysis read_and_fit(const AnswerKind& kind, SourceTable& source, Options resolved, Input input,
                      const Environment& environment) {
  Analysis analysis{std::move(resolved), {}};
  Options& options = analysis.options;
  Runtime reading(environment.host(options, 0));
  SourceAnswers read = read_answers(source, kind.form, kind.gold_forms, options, reading);
  options.merge(read.columns);
  for (const GroupAnswers& group : read.groups) analysis.votes += group.answers.rows.size();
  if (input != Input::problems) {
    throw_first_error(read.problems);
  } else if (!read.problems.empty()) {
    analysis.groups.push_back(group_of_problems(kind, read.problems));
    if (has_error(read.problems)) return analysis;
  }

  const auto source_problems = std::make_shared<const InputProblems>(std::move(read.problems));
  const bool pins_gold = input != Input::unpinned_fit && options.text("gold_use") == "pin";
  Runtime runtime(environment.host(options, analysis.votes));
  for (GroupAnswers& next : read.groups) {
    runtime.poll(256);
    auto group = std::make_unique<AnswerGroup>(next.key.view(), kind, std::move(next.answers));
    group->source_problems = source_problems;
    naming_group(options, *group, [&] {
      prepare(*group, options, runtime);
      if (input != Input::problems) throw_first_error(group->answers.problems);
      if (needs_fit(input)) group->consensus = group->panel->fit(options, pins_gold, runtime);
    });
    analysis.groups.push_back(std::move(group));
  }
  return analysis;
}

}  // namespace

Analysis analyse_answers(const AnswerKind& kind, SourceTable& source, const Options& given,
                         const Relation& relation, const Environment& environment) {
  Analysis refused{resolve_options(kind, given, relation.options), {}};
  try {
    return read_and_fit(kind, source, refused.options, relation.input, environment);
  } catch (const ProblemError& error) {
    if (relation.input != Input::problems) throw;
    refused.groups.push_back(group_of_problems(kind, {error.problem()}));
    return refused;
  }
}

std::size_t count_own_columns(const AnswerKind& kind, std::span<const std::string> names) {
  std::size_t own = 0;
  for (const AnswerField& field : kind.form.fields) {
    const auto is_usual = [&](const std::string& name) {
      return is_usual_name(field.column, name);
    };
    if (field.presence == Presence::required && std::ranges::none_of(names, is_usual)) return 0;
    own += std::ranges::any_of(names, [&](const std::string& name) {
      return is_usual(name) && (plain_name(name) == "rating" || !is_usual_name(kLabelColumn, name));
    });
  }
  return own;
}

}  // namespace crowd
