#include "extension/store/pretrained_model.h"

#include <algorithm>

#include "core/ingest/column_names.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/registry.h"

namespace crowd {
namespace {

void copy_option(const Options& from, std::string_view name, Options& to) {
  const OptionSpec spec = plain_option(name, OptionType::text, "", "");
  to.merge(from.only({&spec, 1}));
}

bool is_own_source(sqlite3* db, const StoredModel& model, const Source& source) {
  if (source.query) return false;
  const Table table = locate_table(db, source.name, source.home_schema);
  const Source& own = model.definition().source;
  try {
    return table.from_clause() == locate_table(db, own.name, own.home_schema).from_clause();
  } catch (const Error&) {
    return false;  // A model outlives its source.
  }
}

[[noreturn]] void refuse(std::string_view problem, const Value& example, std::string advice) {
  throw ProblemError({problem, Severity::error, 1, describe(example), std::move(advice)});
}

}  // namespace

Error option_changes_fit(std::string_view name, const Shadow& shadow,
                         const Definition& definition) {
  return Error(concat("option ", name, " would change the fit, and ", shadow.title(),
                      " is used as it was stored; leave the option out, or fit ",
                      definition.source.title(), " itself with it"));
}

void refuse_other_values(const StoredModel& model, const Options& given, const Options& resolved) {
  for (const auto& entry : given.entries()) {
    const std::string& name = entry.first;
    const auto has_value = [&](const Options& options) {
      return options.has(name) && std::ranges::equal(options.list(name), resolved.list(name));
    };
    if (has_value(model.options()) &&
        std::ranges::all_of(model.fits(), has_value,
                            [](const StoredFit& fit) -> const Options& { return *fit.options; })) {
      continue;
    }
    throw option_changes_fit(name, model.shadow(), model.definition());
  }
}

PretrainedModel::PretrainedModel(Connection& connection, const Source& source, const Options& given)
    : model_(require_model(connection, {std::string(given.text("model")), {}, source.home_schema},
                           "option model")) {
  Options method;
  copy_option(given, "method", method);
  refuse_other_values(model_, method, Options().set("method", ascii_lower(given.text("method"))));
  const Estimator& estimator =
      find_estimator(model_.options().has("method") ? model_.options().text("method") : "auto");
  const std::vector<OptionSpec> specs = option_specs(estimator);
  const Options settings = given.only(specs);
  refuse_other_values(model_, settings, settings.resolve(specs, concat("method ", estimator.name)));
  if (given.has("probability") && !model_.options().has("probability")) {
    throw option_changes_fit("probability", model_.shadow(), model_.definition());
  }
  options_ = model_.definition().options.only(specs);
  options_.set("method", estimator.name);
  inherit_reading(connection, source, given);
  options_.merge(given);
}

void PretrainedModel::inherit_reading(Connection& connection, const Source& source,
                                      const Options& given) {
  const Options& stored = model_.options();
  const auto inherit = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) copy_option(stored, name, options_);
  };
  inherit({"classes", "missing", "case", "worker_case", "reference"});

  const std::vector<std::string> columns = SqlTable(connection, source).column_names();
  const auto has_column = [&](std::string_view option) {
    return stored.has(option) &&
           std::ranges::count(columns, plain_name(stored.text(option)), plain_name) > 0;
  };
  const bool own_source = is_own_source(connection.db, model_, source);
  if (own_source && !given.has("layout")) {
    inherit({"layout", "workers", "item", "worker", "skip_items", "skip_workers"});
  }
  const SourceLayout layout = layout_named(given.text("layout"));
  if (has_column("by")) inherit({"by"});
  const bool has_workers = layout == SourceLayout::long_table || layout == SourceLayout::transposed;
  if (has_column("item") && layout != SourceLayout::transposed) inherit({"item"});
  if (has_column("worker") && has_workers) inherit({"worker"});
  if (has_column("label") && layout == SourceLayout::long_table) inherit({"label"});
  if (has_column("probability") && layout == SourceLayout::long_table) inherit({"probability"});
  if (!given.has("repeats") && (!stored.has("time") || has_column("time"))) {
    inherit({"repeats", "time", "date_order"});
  }
  // Another table may use the same ids for other items, so the model's gold is not for it.
  if (own_source && !given.has("gold") && !given.has("gold_column")) {
    inherit({"gold_column", "gold_use", "gold_sample"});
    if (stored.has("gold")) {
      const Table gold =
          locate_table(connection.db, stored.text("gold"), model_.shadow().home_schema());
      options_.set("gold", gold.from_clause().sql);
    }
  }
  if (stored.has("by") && !options_.has("by") && !given.has("by")) {
    throw Error(concat(model_.shadow().title(), " has a fit for each ", quote(stored.text("by")),
                       ", and ", source.title(),
                       " has no such column; name the one that holds it with by=COLUMN"));
  }
}

const PretrainedModel::Loaded& PretrainedModel::load(const Request& request, const Group& group,
                                                     Runtime& runtime) {
  const std::string owner = model_.shadow().title();
  const StoredFit* const fit =
      model_.fit_for(model_.options().has("by") ? group.key.view() : Value());
  if (fit == nullptr) {
    refuse("unknown_group", group.key.view(),
           concat(owner, " has no fit for this group; 'update' the model with votes of the ",
                  "group, or leave its rows out"));
  }
  if (loaded_ && loaded_->fit == fit) return *loaded_;
  Loaded loaded{fit,
                model_.classes(*fit),
                {request.rules.label_case, "case", owner},
                {model_, *fit, *request.estimator, request.rules.worker_case, runtime}};
  for (std::size_t at = 0; at < loaded.classes.size(); ++at) {
    if (loaded.class_index.add(loaded.classes[at]) == at) continue;
    throw Error(concat(owner, " keeps the class ", describe(loaded.classes[at]),
                       " apart from another that differs only in case; pass case=keep"));
  }
  return loaded_.emplace(std::move(loaded));
}

void PretrainedModel::apply(const Request& request, Group& group, Runtime& runtime) {
  Dataset& data = group.data;
  if (data.votes.size() == 0) {
    group.pretrained = std::make_shared<const Fit>();
    return;
  }
  const Loaded& loaded = load(request, group, runtime);
  const std::string title = model_.shadow().title();
  const std::vector<ClassId> places = find_all(loaded.class_index, data.classes, runtime);
  if (const auto lacking = std::ranges::find(places, Interner::kAbsent); lacking != places.end()) {
    const Value label = data.classes[lacking - places.begin()];
    refuse("unknown_class", label,
           concat(title, " has no class ", describe(label), "; 'update' the model ",
                  "with votes for it, or skip such rows with missing=[", describe(label), ']'));
  }
  widen_classes(data, loaded.classes, places, model_.options().has("classes"), runtime);

  const std::vector<WorkerId> former = loaded.parameters.former_ids(data.workers, runtime);
  const auto unseen = std::ranges::find(former, kUnseenWorker);
  if (unseen != former.end() && loaded.parameters.knows_workers()) {
    data.problems.push_back({"unseen_worker", Severity::warning,
                             static_cast<std::uint64_t>(std::ranges::count(former, kUnseenWorker)),
                             describe(data.workers[unseen - former.begin()]),
                             concat("workers whom ", title, " never saw count as typical ones")});
  }
  auto pretrained = std::make_shared<Fit>();
  pretrained->parameters = loaded.parameters.for_workers(data.workers, runtime);
  const std::vector<OptionSpec> specs = option_specs(*request.estimator);
  pretrained->chosen = loaded.fit->options->only(specs).resolve(specs, title);
  pretrained->notes = {concat("labelled with the parameters of ", title, ", without a fit")};
  group.pretrained = std::move(pretrained);
}

}  // namespace crowd
