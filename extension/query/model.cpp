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
#include "extension/query/model_inputs.h"
#include "extension/source/query_context.h"
#include "extension/store/fingerprint.h"
#include "extension/store/integrity.h"
#include "extension/store/posterior_codec.h"
#include "extension/store/pretrained_model.h"
#include "extension/store/stored_labelling.h"
#include "extension/store/stored_rows.h"
#include "extension/store/upgrade.h"

namespace crowd {
namespace {

// How far a model follows its inputs.
enum class Currency : std::uint8_t {
  stale,
  rows,  // Every item's row has today's votes, but the fit was made on other rows.
  all,
};

// Then a row that is no vote, or repeats one, gives an item update nothing to do.
bool depends_on_items_alone(const Group& group) {
  return group.history.empty() && !group.pretrained &&
         (group.data.pins_gold || group.data.gold.empty());
}

Currency currency_of(const StoredModel& model, const GroupedData& inputs) {
  if (inputs.groups.size() != model.fits().size()) return Currency::stale;
  QueryContext context(model.shadow().db(), {});
  Currency currency = Currency::all;
  for (const Group& group : inputs.groups) {
    const StoredFit* const fit = model.fit_for(group.key.view());
    if (fit == nullptr || fit->key != group.key) return Currency::stale;
    const Fingerprint today = Fingerprint::of(group, context.get());
    const bool was_fitted_on = fit->source_hash == today.whole;
    const bool was_followed = fit->state.item_updates > 0;
    if (was_fitted_on && !was_followed) continue;
    if (model.format() == 1 || fit->state.items_hash != today.items_hash() ||
        !(was_followed || depends_on_items_alone(group))) {
      return Currency::stale;
    }
    if (!was_fitted_on) currency = Currency::rows;
  }
  return currency;
}

struct Reread {
  Currency currency = Currency::stale;
  GroupedData inputs = {};
};

Reread read_again(const StoredModel& model, const Options& options,
                  std::span<const OptionSpec> extra = {}) {
  try {
    GroupedData inputs = reread_inputs(model, options, extra);
    const Currency currency = currency_of(model, inputs);
    return {currency, std::move(inputs)};
  } catch (const ProblemError&) {
    return {};  // It had no such problem when it was fitted.
  }
}

// A class stays in the fit when item updates take its last vote.
void restore_classes(const StoredModel& model, const StoredFit& fit, Dataset& data,
                     Runtime& runtime) {
  if (fit.items == 0 || data.classes.size() == fit.classes) return;
  const ValueList classes = model.classes(fit);
  NameIndex known(fit.options->text("case") == "fold" ? CaseRule::fold : CaseRule::keep, "", "");
  for (std::size_t at = 0; at < classes.size(); ++at) known.add(classes[at]);
  const std::vector<ClassId> places = find_all(known, data.classes, runtime);
  if (std::ranges::count(places, Interner::kAbsent) > 0) {
    throw Error(stale_advice(model.shadow(), model.definition()));
  }
  widen_classes(data, classes, places, fit.options->has("classes"), runtime);
}

void restore_fits(const StoredModel& model, GroupedData& inputs) {
  const Request& request = inputs.request;
  QueryContext context(model.shadow().db(), request.options);
  count_added_rows(model);
  const auto posteriors = StoredPosterior::read_all(model, context.get());
  for (Group& group : inputs.groups) {
    const StoredFit& stored = *model.fit_for(group.key.view());
    restore_classes(model, stored, group.data, context.get());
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
    if (const Currency currency = read_again(model, definition.options).currency;
        currency != Currency::all) {
      if (inputs.groups.empty() || !inputs.groups[0].key.view().is_null()) {
        inputs.groups.emplace(inputs.groups.begin());
      }
      inputs.groups[0].data.problems.push_back(
          {"stale_model", Severity::warning, 1, model.shadow().name,
           currency == Currency::rows && model.has_item_updates()
               ? old_parameters_advice(model.shadow())
               : stale_advice(model.shadow(), definition)});
    }
    return inputs;
  }
  const bool reads_otherwise =
      input == Input::unpinned_fit || (input == Input::votes && names_gold(given));
  Reread today =
      reads_otherwise ? read_again(model, definition.options) : read_again(model, options, extra);
  if (today.currency == Currency::stale) throw Error(stale_advice(model.shadow(), definition));
  if (reads_otherwise) {
    today.inputs = {};
    return read_inputs(connection, definition.source, options, extra, input);
  }
  if (needs_fit(input)) restore_fits(model, today.inputs);
  return std::move(today.inputs);
}

// From the model alone, so that the cost follows the budget and not the source.
Analysis plan_from_model(const StoredModel& model, const Relation& relation, const Options& given) {
  std::vector<OptionSpec> specs(relation.options.begin(), relation.options.end());
  specs.insert(specs.end(), general_options().begin(), general_options().end());
  Analysis analysis{Options(model.options())
                        .merge(options_for_model(model, given, relation.options, relation.input))
                        .only(specs)
                        .resolve(specs, relation.name),
                    {}};
  QueryContext context(model.shadow().db(), analysis.options);
  // The caller's tables are looked up as in any query, and the gold in the model's own file.
  const SqlTable source(*model.shadow().connection, {model.definition().source.name});
  Options reading = analysis.options;
  if (reading.has("items") && reading.has("gold")) {
    const Table gold =
        locate_table(model.shadow().db(), reading.text("gold"), model.shadow().home_schema());
    reading.set("gold", gold.from_clause().sql);
  }
  const NextRequest request(reading, given, source, context.get());
  StoredLabelling state(model, context.get());
  for (const StoredFit& fit : model.fits()) {
    state.select(fit);
    naming_group(analysis.options, Result(fit.key.view()), [&] {
      analysis.groups.push_back(plan_next_votes(fit.key.view(), state, request, context.get()));
    });
  }
  add_unvoted_groups(analysis.groups, request, context.get());
  return analysis;
}

// Nothing if the relation needs the model's votes, which are only in its source.
std::optional<Analysis> read_stored(const StoredModel& model, const Relation& relation,
                                    const Options& given) {
  if (is_crowd_next(relation) && model.format() > 1 && !model.fits().empty()) {
    return plan_from_model(model, relation, given);
  }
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
  GroupedData inputs = continues ? reread_inputs(StoredModel(shadow), definition.options)
                                 : read_inputs(connection, definition.source, definition.options);
  const bool awaits_gold =
      continues && lacks_its_gold(inputs) && StoredModel(shadow).is_provisional();
  totals.types = KeyTypes::of_source(connection, definition.source, inputs.options);
  totals.fits = inputs.groups.size();
  totals.items = 0;
  for (const Group& group : inputs.groups) totals.items += group.data.items.size();
  QueryContext context(shadow.db(), inputs.options, inputs.votes());
  if (continues && stored_format(shadow) == 1) {
    const StoredModel old(shadow);
    const auto is_current = [&](const StoredFit& fit) {
      return has_current_parameters(fit, *inputs.request.estimator);
    };
    continues = std::ranges::all_of(old.fits(), is_current);
    // Until it has to change, earlier releases can still open it.
    if (continues && currency_of(old, inputs) == Currency::all) return;
    if (continues) upgrade_model(shadow, inputs, context.get());
  }
  Revision revision = continues ? Revision::from(StoredModel(shadow), inputs, context.get())
                                : Revision::afresh(inputs, context.get());
  if (revision.changes_nothing()) return;
  for (GroupRevision& group : revision.groups) group.provisional = awaits_gold;
  FitCache::in(connection.caches[&classes_kind::kind]).fit(inputs, context.get());
  write_model(shadow, inputs, revision, totals, context.get());
}

}  // namespace

bool involves_model(sqlite3* db, const Kind& kind, const Source& source, const Options& given) {
  return &kind == &classes_kind::kind && (find_model(db, source) || given.has("model") ||
                                          given.has("history") || given.has("totals"));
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
  return read_again(model, model.definition().options).currency != Currency::all;
}

void run_command(const Shadow& shadow, Command command, const ItemChoice& chosen) {
  Connection& connection = *shadow.connection;
  const NestingGuard nesting(connection);  // A trigger on a shadow table could run it again.
  ModelInfo info(shadow);
  const Definition definition = info.open().definition();
  const bool continues = command == Command::update && info.get("complete").integer() == 1;
  const std::int64_t generation = (info.get("generation").integer() & (kLargestId - 1)) + 1;
  const std::int64_t format = info.get("format").integer();
  ModelTotals totals{command, generation, {}, 0};
  if (continues) {
    totals.fits = static_cast<std::size_t>(info.get("fits").integer());
    totals.items = static_cast<std::size_t>(info.get("items").integer());
  }
  info.close();
  if (!chosen.group_key.is_null() && !definition.options.has("by") &&
      !definition.options.has("model")) {
    throw Error(concat(shadow.title(), " has no groups; leave group_key out"));
  }

  try {
    if (const Kind& kind = kind_in(definition.options); &kind != &classes_kind::kind) {
      fit_answer_model(shadow, kind, definition, {command, generation, {}, 0}, continues);
    } else if (!continues || chosen.item.is_null() ||
               !update_item(shadow, definition, format, chosen, totals)) {
      fit_and_write(shadow, definition, totals, continues);
    }
  } catch (const Error& error) {
    if (command == Command::create || error.code() == ErrorCode::interrupted) throw;
    throw Error(advice_for_model(shadow, definition, error.what()), error.code());
  }
}

}  // namespace crowd
