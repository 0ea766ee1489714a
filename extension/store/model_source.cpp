#include "extension/store/model_source.h"

#include <algorithm>
#include <array>

#include "core/kinds/classes/registry.h"
#include "extension/source/job.h"
#include "extension/store/beliefs.h"
#include "extension/store/fingerprint.h"
#include "extension/store/lender.h"

namespace crowd {
namespace {

constexpr std::array<std::string_view, 4> kHarmlessOptions = {"sparse", "threads", "max_memory",
                                                              "progress"};
// A relation that does not use the fit may measure the votes against other answers.
constexpr std::array<std::string_view, 5> kGoldOptions = {"gold", "gold_column", "gold_use",
                                                          "gold_sample", "reference"};

bool names_gold(const Options& options) {
  return std::ranges::any_of(kGoldOptions, [&](auto name) { return options.has(name); });
}

bool matches(const StoredModel& model, const Study& study) {
  Job job(model.shadow().db(), {});
  return study.groups.size() == model.fits().size() &&
         std::ranges::all_of(study.groups, [&](const Group& group) {
           const StoredFit* const fit = model.fit_for(group.key.view());
           return fit != nullptr && fit->key == group.key &&
                  fit->source_hash == Fingerprint::of(group, job.context()).whole;
         });
}

// Nothing, if the source has changed.
std::optional<Inputs> read_unchanged(const StoredModel& model, const Options& options,
                                     std::span<const OptionSpec> extra) {
  try {
    Inputs inputs =
        Inputs::read(*model.shadow().connection, model.definition().source, options, extra);
    if (matches(model, inputs.study)) return inputs;
    return std::nullopt;
  } catch (const ProblemError&) {
    return std::nullopt;  // It had no such problem when it was fitted.
  }
}

std::string stale_advice(const StoredModel& model) {
  return concat("the model ", quote(model.shadow().name), " is stale: its source ",
                model.definition().source.title(), " or another of its inputs has changed; run ",
                "INSERT INTO ", quote_name(model.shadow().name), "(command) VALUES ('update')");
}

void restore_fits(const StoredModel& model, Inputs& inputs) {
  const Request& request = inputs.request;
  Job job(model.shadow().db(), request.options);
  const std::vector<Beliefs> beliefs = read_beliefs(model, job.context());
  ShadowRows rows(model.shadow(), kFitsTable, {"iterations", "converged", "method_notes"},
                  "WHERE s.fit = ?1");
  for (Group& group : inputs.study.groups) {
    const StoredFit& stored = *model.fit_for(group.key.view());
    auto fit = std::make_shared<Fit>();
    fit->posterior =
        beliefs[model.place_of(stored.id, kFitsTable)].posterior_for(group.data, job.context());
    fit->parameters =
        StoredParameters(model, stored, *request.estimator, CaseRule::keep, job.context())
            .for_workers(group.data.workers, job.context());
    fit->chosen = stored.options->only(option_specs(*request.estimator));
    if (rows.seek(stored.id).step()) {
      fit->iterations = rows[0].integer();
      fit->converged = rows[1].integer() == 1;
      for (std::string_view notes = rows[2].is_null() ? "" : rows[2].bytes(); !notes.empty();) {
        fit->notes.emplace_back(notes.substr(0, notes.find('\n')));
        notes.remove_prefix(std::min(notes.size(), fit->notes.back().size() + 1));
      }
    }
    group.fit = std::move(fit);
  }
}

}  // namespace

Options options_for_model(const StoredModel& model, const Options& given,
                          std::span<const OptionSpec> extra, Input input) {
  Options binding = given;
  for (const std::string_view name : kHarmlessOptions) binding.erase(name);
  for (const OptionSpec& spec : extra) binding.erase(spec.name);
  if (input == Input::votes) {
    for (const std::string_view name : kGoldOptions) binding.erase(name);
  }
  Options harmless = given;
  for (const auto& entry : binding.entries()) harmless.erase(entry.first);

  if (given.has("method")) {
    const Options method = Options().set("method", find_estimator(given.text("method")).name);
    refuse_other_values(model, method, method);
  }
  if (!binding.entries().empty()) {
    const std::string_view method =
        model.options().has("method") ? model.options().text("method") : "auto";
    std::vector<OptionSpec> specs = option_specs(find_estimator(method));
    specs.insert(specs.end(), general_options().begin(), general_options().end());
    specs.insert(specs.end(), extra.begin(), extra.end());
    binding.erase("method");
    refuse_other_values(model, binding, binding.resolve(specs, concat("method ", method)));
  }
  Options options = model.definition().options;
  if (harmless.has("gold") || harmless.has("gold_column"))
    options.erase("gold").erase("gold_column");
  return options.merge(harmless);
}

Study reread_model(const StoredModel& model, const Options& given,
                   std::span<const OptionSpec> extra, Input input) {
  Connection& connection = *model.shadow().connection;
  const Definition& definition = model.definition();
  const Options options = options_for_model(model, given, extra, input);
  if (input == Input::problems) {
    Study study = Inputs::check(connection, definition.source, options, extra).study;
    if (is_stale(model)) {
      if (study.groups.empty() || !study.groups[0].key.view().is_null()) {
        study.groups.emplace(study.groups.begin());
      }
      study.groups[0].data.problems.push_back(
          {"stale_model", Severity::warning, 1, model.shadow().name, stale_advice(model)});
    }
    return study;
  }
  if (input == Input::votes && names_gold(given)) {
    if (is_stale(model)) throw Error(stale_advice(model));
    return Inputs::read(connection, definition.source, options, extra).study;
  }
  std::optional<Inputs> inputs = read_unchanged(model, options, extra);
  if (!inputs) throw Error(stale_advice(model));
  if (input == Input::fit) restore_fits(model, *inputs);
  return std::move(inputs->study);
}

bool is_stale(const StoredModel& model) {
  return !read_unchanged(model, model.definition().options, {});
}

}  // namespace crowd
