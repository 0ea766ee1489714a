#include "extension/table/opening.h"

#include "extension/source/fitting.h"
#include "extension/source/reader.h"

namespace crowd {

std::shared_ptr<const Study> visit_groups(Connection& connection, const Source& source,
                                          const Options& given, std::span<const OptionSpec> extra,
                                          Input input,
                                          const std::function<void(const Query&)>& visit) {
  const Request request = Request::resolve(given, extra);
  const auto read = input == Input::problems ? check_source : read_source;
  const auto study = std::make_shared<Study>(read(connection, source, request));
  Job job(connection.db, study->options, study->votes());
  if (input == Input::fit) fit_study(connection, request, job, *study);
  for (const Group& group : study->groups) {
    job.context().poll();
    naming_group(*study, group, [&] { visit({group, study->options, job.context()}); });
  }
  return study;
}

std::unique_ptr<RowSet> open_rows(Connection& connection, const Relation& relation,
                                  const Source& source, const Options& given) {
  std::shared_ptr<const Study> study;
  std::vector<std::unique_ptr<Rows>> parts;
  const auto open_part = [&](const Query& query) { parts.push_back(relation.open(query)); };
  if (relation.has_source()) {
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
