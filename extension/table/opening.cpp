#include "extension/table/opening.h"

#include "extension/source/fitting.h"
#include "extension/store/model_source.h"
#include "extension/store/relation_rows.h"

namespace crowd {
namespace {

using Visit = std::function<void(const Query&)>;
using Parts = std::vector<std::unique_ptr<Rows>>;

Study read_table(Connection& connection, const Source& source, const Options& given,
                 std::span<const OptionSpec> extra, Input input) {
  Inputs inputs =
      (input == Input::problems ? Inputs::check : Inputs::read)(connection, source, given, extra);
  if (input == Input::fit) {
    Job job(connection.db, inputs.study.options, inputs.study.votes());
    fit_study(connection, inputs.request, job, inputs.study);
  }
  return std::move(inputs.study);
}

std::shared_ptr<const Study> visit_each(sqlite3* db, Study read, const Visit& visit) {
  auto study = std::make_shared<const Study>(std::move(read));
  Job job(db, study->options, study->votes());
  for (const Group& group : study->groups) {
    job.context().poll();
    naming_group(*study, group, [&] { visit({group, study->options, job.context()}); });
  }
  return study;
}

// Null if the relation needs the model's votes.
std::unique_ptr<RowSet> open_stored(const StoredModel& model, const Relation& relation,
                                    const Options& given) {
  const Options asked = options_for_model(model, given, relation.options, relation.input);
  const Options options = Options(model.options())
                              .merge(asked)
                              .only(general_options())
                              .resolve(general_options(), relation.name);
  if (!stores_relation(model, relation, options.flag("sparse"))) return nullptr;
  Job job(model.shadow().db(), options);
  Parts parts = read_relation(model, relation, options, job.context());
  auto rows = std::make_unique<RowSet>(relation, options, nullptr);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    rows->append(model.fits()[at].key, std::move(parts[at]));
  }
  return rows;
}

}  // namespace

std::shared_ptr<const Study> visit_groups(Connection& connection, const Source& source,
                                          const Options& given, std::span<const OptionSpec> extra,
                                          Input input, const Visit& visit) {
  const std::optional<Shadow> model = find_model(connection, source);
  Study study = model ? reread_model(StoredModel(*model), given, extra, input)
                      : read_table(connection, source, given, extra, input);
  return visit_each(connection.db, std::move(study), visit);
}

std::unique_ptr<RowSet> open_rows(Connection& connection, const Relation& relation,
                                  const Source& source, const Options& given) {
  std::shared_ptr<const Study> study;
  Parts parts;
  const auto open_part = [&](const Query& query) { parts.push_back(relation.open(query)); };
  if (relation.has_source()) {
    if (const std::optional<Shadow> model = find_model(connection, source)) {
      if (auto rows = open_stored(StoredModel(*model), relation, given)) return rows;
    }
    study = visit_groups(connection, source, given, relation.options, relation.input, open_part);
  } else {
    study = std::make_shared<Study>(
        Study{given.resolve(relation.options, relation.name), {Group()}, {}});
    Job job(connection.db, {});
    open_part({study->groups.front(), study->options, job.context()});
  }
  auto rows = std::make_unique<RowSet>(relation, study->options, study);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    rows->append(study->groups[at].key, std::move(parts[at]));
  }
  return rows;
}

}  // namespace crowd
