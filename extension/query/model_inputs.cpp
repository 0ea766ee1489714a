#include "extension/query/model_inputs.h"

#include <algorithm>
#include <array>

#include "core/kinds/classes/analysis.h"
#include "core/kinds/classes/part_counts.h"
#include "extension/source/query_context.h"

namespace crowd {
namespace {

// Errors that judge the source as a whole.
constexpr std::array<std::string_view, 4> kErrorsOfTheWhole = {"gold_unmatched", "method_refuses",
                                                               "wrong_column", "odd_column"};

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

}  // namespace

InputReader::InputReader(Connection& connection, const Source& source, const Options& given,
                         std::span<const OptionSpec> extra)
    : connection_(connection), source_(source) {
  if (given.has("model")) pretrained_.emplace(connection, source, given);
  request_ = Request::resolve(pretrained_ ? pretrained_->options() : given, extra);
  request_.rules.reference_must_vote = given.has("reference");
}

GroupedData InputReader::read(Input input) {
  SqlTable table(connection_, source_);
  QueryContext context(connection_.db, request_.options);
  GroupedData inputs = read_votes(table, request_, input, context.get());
  add_earlier_fits(inputs, input, context.get());
  if (request_.options.has("totals") && input != Input::problems) {
    const auto totals = table.other_table(request_.options.text("totals"));
    for (Group& group : inputs.groups) {
      apply_totals(*totals, request_, needs_fit(input), group, context.get());
      group.may_know_gold = true;
    }
  }
  return inputs;
}

GroupedData InputReader::read_part(SourceTable& rows, Part part) {
  Request request = request_;
  request.rules.reference_must_vote = false;
  QueryContext context(connection_.db, request.options);
  GroupedData inputs = read_votes(rows, request, Input::problems, context.get());
  for (const Group& group : inputs.groups) {
    for (const InputProblem& problem : group.data.problems) {
      if (problem.severity != Severity::error || problem.is_misreading ||
          std::ranges::count(kErrorsOfTheWhole, problem.name) > 0) {
        continue;
      }
      if (group.estimator == nullptr) throw ProblemError(problem);
      naming_group(inputs.options, group, [&] { throw ProblemError(problem); });
    }
  }
  // Such a group only lists the problems that belong to no other.
  std::erase_if(inputs.groups, [](const Group& group) { return group.estimator == nullptr; });
  if (part == Part::groups || pretrained_) add_earlier_fits(inputs, Input::votes, context.get());
  return inputs;
}

void InputReader::add_earlier_fits(GroupedData& inputs, Input input, Runtime& runtime) {
  if (!pretrained_ && !request_.options.has("history")) return;
  const auto attempt = [&](InputProblems& problems, const std::function<void()>& body) {
    try {
      body();
    } catch (const ProblemError& error) {
      if (input != Input::problems) throw;
      problems.push_back(error.problem());
    }
  };
  std::optional<History> history;
  if (!pretrained_ && !inputs.groups.empty()) {
    attempt(inputs.groups.front().data.problems,
            [&] { history.emplace(read_history(connection_, source_, request_)); });
  }
  const bool knows_gold =
      needs_fit(input) &&
      may_know_gold(connection_, source_, request_.options.text(pretrained_ ? "model" : "history"));
  for (Group& group : inputs.groups) {
    runtime.poll();
    group.may_know_gold = knows_gold;
    naming_group(inputs.options, group, [&] {
      attempt(group.data.problems, [&] {
        if (pretrained_) pretrained_->apply(request_, group, runtime);
        if (history) {
          group.history = history->counts_for(group.key.view(), group.data, runtime);
        }
      });
    });
  }
}

GroupedData reread_inputs(const StoredModel& model, const Options& given,
                          std::span<const OptionSpec> extra) {
  Connection& connection = *model.shadow().connection;
  InputReader reader(connection, model.definition().source, given, extra);
  try {
    return reader.read();
  } catch (const ProblemError& error) {
    if (error.problem().name != "gold_unmatched" || !model.is_provisional()) throw;
  }
  SqlTable whole(connection, model.definition().source);
  return reader.read_part(whole, Part::groups);
}

bool lacks_its_gold(const GroupedData& inputs) {
  return inputs.options.has("gold") && std::ranges::all_of(inputs.groups, [](const Group& group) {
           return group.data.gold.empty();
         });
}

}  // namespace crowd
