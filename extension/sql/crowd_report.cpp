// crowd_report(source [, options]): one HTML page, with a part for each group of by=.

#include <array>

#include "core/kinds/classes/quality/agreement_options.h"
#include "core/kinds/classes/quality/review.h"
#include "core/kinds/classes/quality/warnings.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/report/report.h"
#include "core/kinds/classes/request.h"
#include "extension/query/model.h"
#include "extension/source/query_context.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

constexpr std::array kReportOptions = {kScaleOption};

std::string display(const Value& key) {
  return key.is_text() ? std::string(key.bytes()) : describe(key);
}

ReportSubject::Names names_of(const ValueList& keys) {
  return [&keys](std::uint32_t id) { return display(keys[id]); };
}

void add_calibration(ReportSubject& subject, const Query& query) {
  // Pretrained parameters may have seen the answers.
  if (group_of(query).data.gold.empty() || group_of(query).pretrained) return;
  try {
    Context context = make_context(query.runtime.host());
    const Estimator& method = *group_of(query).estimator;
    const ScoringTask task = ScoringTask::of(group_of(query).data, query.options, context);
    subject.held_out = predict_held_out(task, method.name, query.options.only(option_specs(method)),
                                        context, group_of(query).history)
                           .predictions;
  } catch (const Error& error) {
    // A method that needs gold may refuse a fold, and the rest of the page still stands.
    if (error.code() == ErrorCode::interrupted) throw;
    subject.warnings.push_back(concat("no calibration: ", error.what()));
  }
}

ReportSubject subject_of(const std::string& source, const Query& query) {
  const Dataset& data = group_of(query).data;
  const Fit& fit = *group_of(query).fit;
  ReportSubject subject{
      .title = query.options.has("by")
                   ? concat(query.options.text("by"), ": ", display(group_of(query).key.view()))
                   : source,
      .method = std::string(group_of(query).estimator->name),
      .votes = data.votes,
      .fit = fit,
      .item_name = names_of(data.items),
      .worker_name = names_of(data.workers),
      .class_name = names_of(data.classes),
      .anonymous = anonymous_worker(data),
      .unanswered_items = data.items.size() - data.votes.items(),
      .notes = fit.notes,
      .problems = data.problems,
      .agreement = agreement_request(data, query.options)};
  if (const auto warning = weak_evidence_warning(data.votes, fit.parameters, query.runtime)) {
    subject.warnings.push_back(warning->advice);
  }
  if (const auto note = picked_gold_note(data.votes, fit.parameters, query.runtime)) {
    subject.warnings.push_back(*note);
  }
  if (!fit.converged) subject.warnings.emplace_back("the fit did not converge; raise max_iter");
  add_calibration(subject, query);
  return subject;
}

std::string make_report(Connection& connection, Arguments arguments) {
  const Source source = Source::from_argument(arguments[0]);
  const Options given = parse_options(arguments.size() > 1 ? read_value(arguments[1]) : Value());
  const std::string title = source.query ? "Query" : source.name;
  Report report(title);
  const GroupedData inputs = load_groups(connection, source, given, kReportOptions, Input::fit);
  QueryContext context(connection.db, inputs.options, inputs.votes());
  for (const Group& group : inputs.groups) {
    if (!report.has_room()) break;
    context.get().poll();
    naming_group(inputs.options, group, [&] {
      report.add(subject_of(title, {group, inputs.options, context.get()}), context.get());
    });
  }
  return report.page(inputs.groups.size(), inputs.problems);
}

}  // namespace

void register_crowd_report(const SharedConnection& connection) {
  for (const int count : {1, 2}) {
    // It reads tables, so it is neither deterministic nor innocuous.
    register_scalar(connection->db, {"crowd_report", count, 0},
                    [connection](sqlite3_context* call, Arguments arguments) {
                      set_result(call, make_report(*connection, arguments));
                    });
  }
}

}  // namespace crowd
