// crowd_evaluate: one row per method, scored on gold that its fits never saw. Plain voting and the
// best single worker are always there.

#include <array>

#include "core/base/text.h"
#include "core/kinds/classes/quality/evaluation.h"
#include "core/kinds/classes/quality/method_list.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/result.h"
#include "core/kinds/common/columns.h"

namespace crowd::crowd_evaluate_table {
namespace {

constexpr std::array kOptions = {kMethodsOption, kFoldsOption};

void add_row(ListedRows& rows, std::string_view title, const Evaluation& evaluation) {
  const auto& scores = evaluation.scores;
  const auto score = [&](double LabelScores::* field) {
    return scores ? Value((*scores).*field) : Value();
  };
  rows.add({title, scores ? scores->gold_items : 0, score(&LabelScores::accuracy),
            score(&LabelScores::accuracy_low), score(&LabelScores::accuracy_high),
            score(&LabelScores::macro_f1), evaluation.log_loss, evaluation.ece, evaluation.seconds,
            Value::text_or_null(join(evaluation.notes, "; "))});
}

std::unique_ptr<Rows> open(const Query& query) {
  Context context = make_context(query.runtime.host());
  const ScoringTask task = ScoringTask::of(group_of(query).data, query.options, context);
  auto rows = std::make_unique<ListedRows>();
  for (const Candidate& candidate : method_list(query.options, shape_of(task.votes))) {
    if (!candidate.why_left_out.empty()) {
      Evaluation left_out;
      left_out.notes = {candidate.why_left_out};
      add_row(*rows, candidate.title, left_out);
      continue;
    }
    const Capabilities& able = find_estimator(candidate.method).capabilities;
    Evaluation scores =
        evaluate_method(task, candidate.method, candidate.options, context,
                        able.takes_history ? group_of(query).history : std::span<const double>());
    if (task.votes.statements() != nullptr && !able.takes_probability) {
      scores.notes.emplace_back("from the labels alone, without the stated probabilities");
    }
    add_row(*rows, candidate.title, scores);
  }
  const Evaluation best_worker = evaluate_best_worker(task, context);
  add_row(*rows, best_worker.method, best_worker);
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_evaluate",
    .columns = kEvaluateColumns,
    .options = kOptions,
    .input = Input::votes,
    .open = open,
};

}  // namespace crowd::crowd_evaluate_table
