#include "extension/query/execute.h"

#include <functional>

#include "extension/query/model.h"
#include "extension/source/query_context.h"
#include "extension/source/reader.h"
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
    read_history_table(connection, table, request.options.text("by"), history);
  }
  return history;
}

std::unique_ptr<RowSet> open_rows(const Relation& relation, const Options& options, Results results,
                                  Runtime& runtime) {
  auto rows = std::make_unique<RowSet>(relation, options);
  for (std::unique_ptr<const Result>& result : results) {
    runtime.poll();
    naming_group(options, *result, [&] { rows->append(std::move(result), runtime); });
  }
  return rows;
}

// Null if the relation needs the model's votes, which are only in its source.
std::unique_ptr<RowSet> open_stored(const StoredModel& model, const Relation& relation,
                                    const Options& given) {
  const Options options =
      Options(model.options())
          .merge(options_for_model(model, given, relation.options, relation.input))
          .only(general_options())
          .resolve(general_options(), relation.name);
  const bool sparse = options.flag("sparse");
  if (!stores_relation(model, relation, sparse)) return nullptr;
  QueryContext context(model.shadow().db(), options);
  return open_rows(relation, options, read_results(model, relation, sparse, context.get()),
                   context.get());
}

}  // namespace

std::unique_ptr<RowSet> execute(Connection& connection, const Relation& relation,
                                const Source& source, const Options& given) {
  GroupedData inputs;
  if (relation.has_source()) {
    if (const auto model = find_model(connection.db, source)) {
      if (auto rows = open_stored(StoredModel({&connection, *model}), relation, given)) return rows;
    }
    inputs = load_groups(connection, source, given, relation.options, relation.input);
  } else {
    inputs.options = given.resolve(relation.options, relation.name);
    inputs.groups.emplace_back();
  }
  QueryContext context(connection.db, inputs.options, inputs.votes());
  Results results;
  for (Group& group : inputs.groups) results.push_back(std::make_unique<Group>(std::move(group)));
  inputs.groups = std::vector<Group>();  // With many small groups, this frees a lot.
  return open_rows(relation, inputs.options, std::move(results), context.get());
}

GroupedData load_groups(Connection& connection, const Source& source, const Options& given,
                        std::span<const OptionSpec> extra, Input input) {
  if (const auto model = find_model(connection.db, source)) {
    return reread_model(StoredModel({&connection, *model}), given, extra, input);
  }
  GroupedData inputs = read_inputs(connection, source, given, extra, input);
  if (needs_fit(input)) {
    QueryContext context(connection.db, inputs.options, inputs.votes());
    connection.fits.fit(inputs, context.get());
  }
  return inputs;
}

GroupedData read_inputs(Connection& connection, const Source& source, const Options& given,
                        std::span<const OptionSpec> extra, Input input) {
  const bool lists_errors = input == Input::problems;
  std::optional<PretrainedModel> pretrained;
  if (given.has("model")) pretrained.emplace(connection, source, given);
  Request request = Request::resolve(pretrained ? pretrained->options() : given, extra);
  request.rules.reference_must_vote = given.has("reference");
  GroupedData inputs = (lists_errors ? check_source : read_source)(connection, source, request);
  if (!pretrained && !request.options.has("history")) return inputs;

  const auto attempt = [&](InputProblems& problems, const std::function<void()>& body) {
    try {
      body();
    } catch (const ProblemError& error) {
      if (!lists_errors) throw;
      problems.push_back(error.problem());
    }
  };
  QueryContext context(connection.db, request.options);
  std::optional<History> history;
  if (!pretrained && !inputs.groups.empty()) {
    attempt(inputs.groups.front().data.problems,
            [&] { history.emplace(read_history(connection, source, request)); });
  }
  for (Group& group : inputs.groups) {
    context.get().poll();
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

}  // namespace crowd
