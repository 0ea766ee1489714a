#include "extension/query/model.h"

#include <algorithm>
#include <array>

#include "core/kinds/classes/analysis.h"
#include "core/kinds/classes/fitting.h"
#include "core/kinds/classes/kind.h"
#include "core/kinds/classes/next/fitted_state.h"
#include "core/kinds/classes/next/plan.h"
#include "core/kinds/classes/registry.h"
#include "extension/query/answer_queries.h"
#include "extension/query/model_advice.h"
#include "extension/source/query_context.h"
#include "extension/store/fingerprint.h"
#include "extension/store/posterior_codec.h"
#include "extension/store/pretrained_model.h"
#include "extension/store/stored_rows.h"

namespace crowd {
namespace {

History read_history(Connection& connection, const Source& source, const Request& request) {
  const Source table{std::string(request.options.text("history")), {}, source.home_schema};
  History history(request.rules);
  if (const auto model = find_model(connection.db, table)) {
    StoredModel({&connection, *model}).read_history(request.options.has("by"), history);
  } else {
    SqlTable rows(connection, table);
    history.read(rows, request.options.text("by"));
  }
  return history;
}

// Whether known answers may have gone into what the option names. A table could hold anything.
bool may_know_gold(Connection& connection, const Source& source, std::string_view name) {
  const auto model = find_model(connection.db, {std::string(name), {}, source.home_schema});
  if (!model) return true;
  const StoredModel stored({&connection, *model});
  return std::ranges::any_of(std::array{"gold", "gold_column", "reference", "history"},
                             [&](const char* option) { return stored.options().has(option); });
}

// All that a fit reads: the source, its gold, and what the options history and model name.
GroupedData read_inputs(Connection& connection, const Source& source, const Options& given,
                        std::span<const OptionSpec> extra = {}, Input input = Input::votes) {
  const bool lists_errors = input == Input::problems;
  std::optional<PretrainedModel> pretrained;
  if (given.has("model")) pretrained.emplace(connection, source, given);
  Request request = Request::resolve(pretrained ? pretrained->options() : given, extra);
  request.rules.reference_must_vote = given.has("reference");
  SqlTable table(connection, source);
  QueryContext context(connection.db, request.options);
  GroupedData inputs = read_votes(table, request, input, context.get());
  if (!pretrained && !request.options.has("history")) return inputs;

  const auto attempt = [&](InputProblems& problems, const std::function<void()>& body) {
    try {
      body();
    } catch (const ProblemError& error) {
      if (!lists_errors) throw;
      problems.push_back(error.problem());
    }
  };
  std::optional<History> history;
  if (!pretrained && !inputs.groups.empty()) {
    attempt(inputs.groups.front().data.problems,
            [&] { history.emplace(read_history(connection, source, request)); });
  }
  const bool knows_gold =
      needs_fit(input) &&
      may_know_gold(connection, source, request.options.text(pretrained ? "model" : "history"));
  for (Group& group : inputs.groups) {
    context.get().poll();
    group.may_know_gold = knows_gold;
    naming_group(inputs.options, group, [&] {
      attempt(group.data.problems, [&] {
        if (pretrained) pretrained->apply(request, group, context.get());
        if (history) {
          group.history = history->counts_for(group.key.view(), group.data, context.get());
        }
      });
    });
  }
  return inputs;
}

bool matches(const StoredModel& model, const GroupedData& inputs) {
  QueryContext context(model.shadow().db(), {});
  return inputs.groups.size() == model.fits().size() &&
         std::ranges::all_of(inputs.groups, [&](const Group& group) {
           const StoredFit* const fit = model.fit_for(group.key.view());
           return fit != nullptr && fit->key == group.key &&
                  fit->source_hash == Fingerprint::of(group, context.get()).whole;
         });
}

// The model's inputs, or nothing if they have changed since the fit.
std::optional<GroupedData> read_unchanged(const StoredModel& model, const Options& options,
                                          std::span<const OptionSpec> extra) {
  try {
    GroupedData inputs =
        read_inputs(*model.shadow().connection, model.definition().source, options, extra);
    if (matches(model, inputs)) return inputs;
    return std::nullopt;
  } catch (const ProblemError&) {
    return std::nullopt;  // It had no such problem when it was fitted.
  }
}

void restore_fits(const StoredModel& model, GroupedData& inputs) {
  const Request& request = inputs.request;
  QueryContext context(model.shadow().db(), request.options);
  const auto posteriors = StoredPosterior::read_all(model, context.get());
  for (Group& group : inputs.groups) {
    const StoredFit& stored = *model.fit_for(group.key.view());
    auto fit = std::make_shared<Fit>(model.summary(stored, option_specs(*request.estimator)));
    const StoredPosterior& posterior = posteriors[model.place_of(stored.id, kFitsTable)];
    fit->posterior = posterior.for_data(model, stored, group.data, context.get());
    fit->parameters =
        StoredParameters(model, stored, *request.estimator, CaseRule::keep, context.get())
            .for_workers(group.data.workers, context.get());
    group.fit = std::move(fit);
  }
}

// The options that the model was created with, and `given` over them. Throws if one of `given`
// would change the fit.
Options options_for_model(const StoredModel& model, const Options& given,
                          std::span<const OptionSpec> extra, Input input) {
  Options fixed = fixed_options(given, extra, input);
  Options options = with_free_options(model.definition(), given, fixed);

  if (given.has("method")) {
    const Options method = Options().set("method", find_estimator(given.text("method")).name);
    refuse_other_values(model, method, method);
  }
  if (!fixed.entries().empty()) {
    const std::string_view method =
        model.options().has("method") ? model.options().text("method") : "auto";
    std::vector<OptionSpec> specs = option_specs(find_estimator(method));
    specs.insert(specs.end(), general_options().begin(), general_options().end());
    specs.insert(specs.end(), extra.begin(), extra.end());
    fixed.erase("method");
    refuse_other_values(model, fixed, fixed.resolve(specs, concat("method ", method)));
  }
  return options;
}

// Scans the model's source again, and gives each group its stored fit if `input` needs one. Throws
// if the model is stale, except under Input::problems, where that is one more problem.
GroupedData reread_model(const StoredModel& model, const Options& given,
                         std::span<const OptionSpec> extra, Input input) {
  Connection& connection = *model.shadow().connection;
  const Definition& definition = model.definition();
  const Options options = options_for_model(model, given, extra, input);
  if (input == Input::problems) {
    GroupedData inputs = read_inputs(connection, definition.source, options, extra, input);
    for (Group& group : inputs.groups) {
      for (InputProblem& problem : group.data.problems) {
        problem.advice = advice_for_model(model.shadow(), definition, problem.advice);
      }
    }
    if (is_stale(model)) {
      if (inputs.groups.empty() || !inputs.groups[0].key.view().is_null()) {
        inputs.groups.emplace(inputs.groups.begin());
      }
      inputs.groups[0].data.problems.push_back({"stale_model", Severity::warning, 1,
                                                model.shadow().name,
                                                stale_advice(model.shadow(), model.definition())});
    }
    return inputs;
  }
  if (input == Input::unpinned_fit || (input == Input::votes && names_gold(given))) {
    if (is_stale(model)) throw Error(stale_advice(model.shadow(), model.definition()));
    return read_inputs(connection, definition.source, options, extra, input);
  }
  std::optional<GroupedData> inputs = read_unchanged(model, options, extra);
  if (!inputs) throw Error(stale_advice(model.shadow(), model.definition()));
  if (needs_fit(input)) restore_fits(model, *inputs);
  return std::move(*inputs);
}

// Nothing if the relation needs the model's votes, which are only in its source.
std::optional<Analysis> read_stored(const StoredModel& model, const Relation& relation,
                                    const Options& given) {
  const Options options =
      Options(model.options())
          .merge(options_for_model(model, given, relation.options, relation.input))
          .only(general_options())
          .resolve(general_options(), relation.name);
  const bool sparse = options.flag("sparse");
  if (!stores_relation(model, relation, sparse)) return std::nullopt;
  QueryContext context(model.shadow().db(), options);
  return Analysis{options, read_results(model, relation, sparse, context.get())};
}

// The groups of a table, view, query or model, with their fits if `input` needs them.
GroupedData load_groups(Connection& connection, const Source& source, const Options& given,
                        std::span<const OptionSpec> extra, Input input) {
  const auto model = find_model(connection.db, source);
  GroupedData inputs = model ? reread_model(StoredModel({&connection, *model}), given, extra, input)
                             : read_inputs(connection, source, given, extra, input);
  if (needs_fit(input) && !(model && uses_stored_fit(input))) {
    QueryContext context(connection.db, inputs.options, inputs.votes());
    FitCache::in(connection.caches[&classes_kind::kind]).fit(inputs, context.get());
  }
  return inputs;
}

void fit_and_write(const Shadow& shadow, const Definition& definition, ModelTotals totals,
                   bool continues) {
  Connection& connection = *shadow.connection;
  GroupedData inputs = read_inputs(connection, definition.source, definition.options);
  totals.types = KeyTypes::of_source(connection, definition.source, inputs.options);
  totals.fits = inputs.groups.size();
  for (const Group& group : inputs.groups) totals.items += group.data.items.size();
  QueryContext context(shadow.db(), inputs.options, inputs.votes());
  Revision revision = continues ? Revision::from(StoredModel(shadow), inputs, context.get())
                                : Revision::afresh(inputs, context.get());
  if (revision.changes_nothing()) return;
  FitCache::in(connection.caches[&classes_kind::kind]).fit(inputs, context.get());
  write_model(shadow, inputs, revision, totals, context.get());
}

}  // namespace

bool involves_model(sqlite3* db, const Kind& kind, const Source& source, const Options& given) {
  return &kind == &classes_kind::kind &&
         (find_model(db, source) || given.has("model") || given.has("history"));
}

Analysis analyse_with_model(Connection& connection, const Relation& relation, const Source& source,
                            const Options& given) {
  if (const auto model = find_model(connection.db, source)) {
    auto stored = read_stored(StoredModel({&connection, *model}), relation, given);
    if (stored) return std::move(*stored);
  }
  Analysis analysis =
      analysis_of(load_groups(connection, source, given, relation.options, relation.input));
  if (!is_crowd_next(relation)) return analysis;
  QueryContext context(connection.db, analysis.options, analysis.votes);
  return plan_from_fits(std::move(analysis), given, SqlTable(connection, source), context.get());
}

bool is_stale(const Shadow& shadow) {
  const Kind& kind = stored_kind(shadow);
  if (&kind != &classes_kind::kind) return is_stale(AnswerModel(shadow, kind), kind);
  return is_stale(StoredModel(shadow));
}

bool is_stale(const StoredModel& model) {
  return !read_unchanged(model, model.definition().options, {});
}

void run_command(const Shadow& shadow, Command command) {
  Connection& connection = *shadow.connection;
  const NestingGuard nesting(connection);  // A trigger on a shadow table could run it again.
  ModelInfo info(shadow);
  const Definition definition = info.open().definition();
  const bool continues = command == Command::update && info.get("complete").integer() == 1;
  const std::int64_t generation = (info.get("generation").integer() & (kLargestId - 1)) + 1;
  info.close();

  try {
    const ModelTotals totals{command, generation, {}, 0};
    if (const Kind& kind = kind_in(definition.options); &kind != &classes_kind::kind) {
      fit_answer_model(shadow, kind, definition, totals, continues);
    } else {
      fit_and_write(shadow, definition, totals, continues);
    }
  } catch (const Error& error) {
    if (command == Command::create || error.code() == ErrorCode::interrupted) throw;
    throw Error(advice_for_model(shadow, definition, error.what()), error.code());
  }
}

}  // namespace crowd
