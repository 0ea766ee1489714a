#include "core/kinds/common/relations.h"

#include <algorithm>
#include <chrono>

#include "core/kinds/common/answer_request.h"
#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/options.h"
#include "core/kinds/common/problem_rows.h"

namespace crowd {
namespace {

std::unique_ptr<Rows> open_check(const Query& query) {
  return problem_rows(answer_group_of(query).answers.problems);
}

std::unique_ptr<Rows> open_summary(const Query& query) {
  const AnswerGroup& group = answer_group_of(query);
  const Answers& answers = group.answers;
  const Consensus& fit = *group.consensus;
  std::vector<std::string> notes = fit.notes;
  if (!fit.converged) notes.push_back(unconverged_note(fit.iterations));
  const bool has_items = answers.items.size() != 1 || !answers.items[0].is_null();
  auto rows = std::make_unique<ListedRows>();
  rows->add({query.options.text("method"), query.options.to_json(), group.panel->votes,
             has_items ? answers.items.size() : Value(), answers.workers.size(),
             group.panel->classes, answers.skipped, fit.iterations, fit.converged, fit.objective,
             fit.log_likelihood,
             Value::text_or_null(
                 summary_notes(std::move(notes), group.source_problems.get(), answers.problems))});
  return rows;
}

std::unique_ptr<Rows> open_workers(const Query& query) {
  const AnswerGroup& group = answer_group_of(query);
  auto rows = std::make_unique<ListedRows>();
  for (const WorkerRecord& worker : group.consensus->workers(query.runtime)) {
    query.runtime.poll(8);
    rows->add({group.answers.workers[rows->size()], worker.votes, worker.accuracy,
               worker.accuracy_low, worker.accuracy_high, worker.weight, worker.gold_votes,
               worker.gold_accuracy, worker.flag});
  }
  return rows;
}

std::unique_ptr<Rows> open_measures(const Query& query) {
  const AnswerGroup& group = answer_group_of(query);
  auto rows = std::make_unique<ListedRows>();
  for (const Measure& measure : group.consensus->measures(query.runtime)) {
    query.runtime.poll(8);
    rows->add({group.answers.workers[measure.worker], measure.name, measure.value, measure.low,
               measure.high, measure.votes});
  }
  return rows;
}

// The titles and options of the methods that crowd_evaluate compares: those listed, or all.
std::vector<std::pair<std::string, Options>> methods_to_compare(const AnswerKind& kind,
                                                                const Options& options) {
  std::vector<std::string> titles;
  const auto listed = options.list("methods");
  for (const std::string& title : listed) {
    if (ascii_lower(title) != "all") titles.push_back(title);
  }
  if (listed.empty() || titles.size() < listed.size()) {
    for (const MethodInfo& method : kind.methods) {
      if (std::ranges::count(titles, method.name) == 0) titles.emplace_back(method.name);
    }
  }
  std::vector<std::pair<std::string, Options>> methods;
  for (std::string& title : titles) {
    const Options own = Options::parse(title);
    const MethodInfo& method = find_method(kind, own.has("method") ? own.text("method") : title);
    Options all = options.only(options_of(kind));
    if (method.name == options.text("method")) all.merge(options.only(method.options));
    const Options checked = Options(own).erase("method").resolve(method.options, method.name);
    for (const auto& [name, entry] : checked.entries()) {
      if (own.has(name)) all.erase(name);
    }
    methods.emplace_back(std::move(title), Options(checked).merge(all).set("method", method.name));
  }
  return methods;
}

std::unique_ptr<Rows> open_evaluate(const Query& query) {
  using Clock = std::chrono::steady_clock;
  const AnswerGroup& group = answer_group_of(query);
  if (!query.options.has("gold") && !query.options.has("gold_column")) {
    throw Error("this needs known answers; pass gold=TABLE");
  }
  auto rows = std::make_unique<ListedRows>();
  for (const auto& [title, options] : methods_to_compare(group.kind, query.options)) {
    const Clock::time_point start = Clock::now();
    const auto fit = group.panel->fit(options, false, query.runtime);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    const GoldScore score =
        group.answers.gold.size() > 0 ? fit->score(query.runtime) : GoldScore{.notes = "no gold"};
    rows->add({title, score.gold_items, score.accuracy, score.accuracy_low, score.accuracy_high,
               score.macro_f1, score.log_loss, score.ece, seconds,
               Value::text_or_null(score.notes)});
  }
  return rows;
}

constexpr std::array kEvaluateOptions = {kMethodsOption};

constexpr Relation kCheck{
    .name = "crowd_check", .columns = kCheckColumns, .input = Input::problems, .open = open_check};
constexpr Relation kSummary{
    .name = "crowd_summary", .columns = kSummaryColumns, .stored_in = "fits", .open = open_summary};
constexpr Relation kWorkers{.name = "crowd_workers",
                            .columns = kWorkersColumns,
                            .stored_in = "workers",
                            .open = open_workers};
constexpr Relation kMeasures{.name = "crowd_measures",
                             .columns = kMeasuresColumns,
                             .stored_in = "parameters",
                             .open = open_measures};
constexpr Relation kEvaluate{.name = "crowd_evaluate",
                             .columns = kEvaluateColumns,
                             .options = kEvaluateOptions,
                             .input = Input::votes,
                             .open = open_evaluate};

}  // namespace

std::unique_ptr<Rows> open_consensus(const Query& query) {
  return answer_group_of(query).consensus->rows(query.options, query.runtime);
}

std::unique_ptr<Rows> open_agreement(const Query& query) {
  const Options& options = query.options;
  auto rows = std::make_unique<ListedRows>();
  for (const Agreement& result : answer_group_of(query).panel->agreement(options, query.runtime)) {
    if (options.has("metric") && options.text("metric") != result.metric) continue;
    rows->add({result.metric, result.value, result.low, result.high, result.items, result.note});
  }
  return rows;
}

std::vector<const Relation*> relations_of(const AnswerKind& kind) {
  std::vector<const Relation*> all(kind.relations.begin(), kind.relations.end());
  all.insert(all.end(), {&kWorkers, &kMeasures, &kSummary, &kCheck, &kEvaluate});
  return all;
}

}  // namespace crowd
