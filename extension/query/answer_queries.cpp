#include "extension/query/answer_queries.h"

#include <algorithm>

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/common/problem_rows.h"
#include "extension/query/model_advice.h"
#include "extension/source/query_context.h"
#include "extension/store/pretrained_model.h"

namespace crowd {
namespace {

constexpr Relation kVotesAlone{.name = "", .columns = {}, .input = Input::votes, .open = nullptr};

// Throws unless the fixed options of `given` are the model's own.
Options options_for(const AnswerModel& model, const Kind& kind, const Relation& relation,
                    const Options& given) {
  const Options fixed = fixed_options(given, relation.options, relation.input);
  std::vector<OptionSpec> specs = kind.options();
  for (const MethodInfo& method : kind.methods()) {
    specs.insert(specs.end(), method.options.begin(), method.options.end());
  }
  specs.insert(specs.end(), relation.options.begin(), relation.options.end());
  const Options resolved = fixed.resolve(specs, kind.name);
  for (const auto& [name, entry] : fixed.entries()) {
    if (std::ranges::equal(model.options().list(name), resolved.list(name))) continue;
    throw option_changes_fit(name, model.shadow(), model.definition());
  }
  return with_free_options(model.definition(), given, fixed);
}

// What crowd_check lists for one group of a model.
struct ListedProblems final : Result {
  ListedProblems(const Value& group_key, InputProblems listed)
      : Result(group_key), problems(std::move(listed)) {}

  std::unique_ptr<Rows> rows(const Relation& /*relation*/, const Options& /*options*/,
                             Runtime& /*runtime*/) const override {
    return problem_rows(problems);
  }

  InputProblems problems;
};

void add_model_advice(const AnswerModel& model, const Kind& kind, Results& groups) {
  for (auto& group : groups) {
    InputProblems problems = dynamic_cast<const AnswerGroup&>(*group).answers.problems;
    for (InputProblem& problem : problems) {
      problem.advice = advice_for_model(model.shadow(), model.definition(), problem.advice);
    }
    group = std::make_unique<ListedProblems>(group->key.view(), std::move(problems));
  }
  if (!is_stale(model, kind)) return;
  InputProblems stale{{"stale_model", Severity::warning, 1, model.shadow().name,
                       stale_advice(model.shadow(), model.definition())}};
  groups.insert(groups.begin(), std::make_unique<ListedProblems>(Value(), std::move(stale)));
}

}  // namespace

Analysis analyse_source(Connection& connection, const Kind& kind, const Relation& relation,
                        const Source& source, const Options& given,
                        std::function<void(Analysis)> take_part) {
  SqlTable table(connection, source);
  QueryContext context(connection.db, {});
  const Environment environment{std::bind_front(&QueryContext::host, &context),
                                connection.caches[&kind], std::move(take_part)};
  return kind.analyse(table, given, relation, environment);
}

Analysis analyse_answer_model(const Shadow& shadow, const Kind& kind, const Relation& relation,
                              const Options& given) {
  const AnswerModel model(shadow, kind);
  const Options options = options_for(model, kind, relation, given);
  QueryContext context(shadow.db(), {});
  if (model.stores(relation)) {
    const Options in_force = Options(model.options()).merge(options).only(kind.options());
    return {in_force.resolve(kind.options(), relation.name), model.read(relation, context.get())};
  }
  // A source that has changed may no longer be readable, so staleness is judged first.
  if (relation.input != Input::problems && is_stale(model, kind)) {
    throw Error(stale_advice(shadow, model.definition()));
  }
  Analysis analysis =
      analyse_source(*shadow.connection, kind, relation, model.definition().source, options);
  if (relation.input == Input::problems) add_model_advice(model, kind, analysis.groups);
  return analysis;
}

bool is_stale(const AnswerModel& model, const Kind& kind) {
  const Definition& definition = model.definition();
  try {
    const Analysis read = analyse_source(*model.shadow().connection, kind, kVotesAlone,
                                         definition.source, definition.options);
    return !model.was_fitted_on(read, QueryContext(model.shadow().db(), {}).get());
  } catch (const ProblemError&) {
    return true;  // It had no such problem when it was fitted.
  }
}

void fit_answer_model(const Shadow& shadow, const Kind& kind, const Definition& definition,
                      ModelTotals totals, bool continues) {
  if (continues && !is_stale(AnswerModel(shadow, kind), kind)) return;
  Connection& connection = *shadow.connection;
  const Analysis analysis = analyse_source(connection, kind, *kind.relations().front(),
                                           definition.source, definition.options);
  totals.types = KeyTypes::of_item_and_group(connection, definition.source, analysis.options);
  QueryContext context(shadow.db(), analysis.options, analysis.votes);
  write_answer_model(shadow, kind, analysis, totals, context.get());
}

}  // namespace crowd
