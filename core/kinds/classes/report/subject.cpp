#include "core/kinds/classes/report/subject.h"

#include "core/base/text.h"
#include "core/kinds/classes/quality/agreement_options.h"
#include "core/kinds/classes/quality/review.h"
#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/registry.h"

namespace crowd {

ReportSubject::ReportSubject(const Group& fitted, const Options& options, const Captions& people,
                             const Captions& texts, Runtime& runtime)
    : group(fitted),
      votes(fitted.data.votes),
      fit(*fitted.fit),
      names(people),
      items(texts),
      method(fitted.estimator->name),
      anonymous(anonymous_worker(fitted.data)),
      unanswered_items(fitted.data.items.size() - votes.items()),
      agreement(agreement_request(fitted.data, options)),
      problems(fitted.data.problems) {
  for (InputProblem& problem : problems) {
    problem.example = names.with_names(group.key.view(), problem.example);
    problem.advice = names.with_names(group.key.view(), problem.advice);
  }
  if (const auto warning = weak_evidence_warning(votes, fit.parameters, runtime)) {
    warnings.push_back({warning->name, warning->advice});
  }
  if (const auto note = picked_gold_note(votes, fit.parameters, runtime)) {
    warnings.push_back({"picked_gold", *note});
  }
  if (!fit.converged) {
    warnings.push_back({"not_converged", "the fit did not converge; raise max_iter"});
  }
}

void ReportSubject::predict_gold(const Options& options, Runtime& runtime) {
  // Pretrained parameters may have seen the answers.
  if (group.data.gold.empty() || group.pretrained) return;
  try {
    Context context = make_context(runtime.host());
    const ScoringTask task = ScoringTask::of(group.data, options, context);
    held_out = predict_held_out(task, method, options.only(option_specs(*group.estimator)), context,
                                group.history)
                   .predictions;
  } catch (const Error& error) {
    // A method that needs gold may refuse a fold, and the rest of the page still stands.
    if (error.code() == ErrorCode::interrupted) throw;
    warnings.push_back({"no_calibration", concat("no calibration: ", error.what())});
  }
}

Html ReportSubject::worker_name(WorkerId worker, std::size_t characters) const {
  if (worker == anonymous) return Html("(no worker)");
  return names.name(group.key.view(), group.data.workers[worker], characters);
}

Html ReportSubject::item_name(ItemId item) const {
  const std::string id = display(group.data.items[item]);
  return is_bare_link(id) ? link_to(id) : name_tag(id);
}

Html ReportSubject::item_caption(ItemId item) const {
  return items.text_and_link(group.key.view(), group.data.items[item]);
}

}  // namespace crowd
