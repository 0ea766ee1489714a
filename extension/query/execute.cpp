#include "extension/query/execute.h"

#include "core/ingest/input_problem.h"
#include "extension/query/model.h"
#include "extension/source/query_context.h"

namespace crowd {
namespace {

Analysis analyse(Connection& connection, const Kind& kind, const Relation& relation,
                 const Source& source, const Options& given,
                 std::function<void(Analysis)> take_part) {
  if (!relation.has_source()) {
    Analysis analysis{given.resolve(relation.options, relation.name), {}};
    analysis.groups.push_back(std::make_unique<Result>());
    return analysis;
  }
  if (involves_model(connection.db, kind, source, given)) {
    return analyse_with_model(connection, relation, source, given);
  }
  SqlTable table(connection, source);
  QueryContext context(connection.db, {});
  const Environment environment{std::bind_front(&QueryContext::host, &context),
                                connection.caches[&kind], std::move(take_part)};
  return kind.analyse(table, given, relation, environment);
}

}  // namespace

std::unique_ptr<RowSet> execute(Connection& connection, const Kind& kind, const Relation& relation,
                                const Source& source, const Options& given) {
  std::unique_ptr<RowSet> rows;
  const auto append = [&](Analysis analysis, bool is_part) {
    QueryContext context(connection.db, analysis.options, analysis.votes);
    if (!rows) rows = std::make_unique<RowSet>(relation, analysis.options);
    for (std::unique_ptr<const Result>& group : analysis.groups) {
      context.get().poll();
      naming_group(analysis.options, *group,
                   [&] { rows->append(std::move(group), context.get(), is_part); });
    }
  };
  const auto take_part = [&](Analysis part) { append(std::move(part), true); };
  append(analyse(connection, kind, relation, source, given, take_part), false);
  return rows;
}

}  // namespace crowd
