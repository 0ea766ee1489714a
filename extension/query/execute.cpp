#include "extension/query/execute.h"

#include "core/ingest/input_problem.h"
#include "core/kinds/classes/kind.h"
#include "core/kinds/kinds.h"
#include "extension/query/answer_queries.h"
#include "extension/query/model.h"
#include "extension/query/open_fits.h"
#include "extension/source/query_context.h"

namespace crowd {
namespace {

const Kind& kind_for(Connection& connection, std::string_view relation, const Source& source,
                     const Options& given) {
  if (const auto model = find_model(connection.db, source)) {
    const Shadow shadow(&connection, *model);
    const Kind& kind = stored_kind(shadow);
    if (!given.has("kind") || &find_kind(given.text("kind")) == &kind) return kind;
    throw Error(concat(shadow.title(), " holds ", kind.name, "; leave the option kind out"));
  }
  if (given.has("kind")) return find_kind(given.text("kind"));
  if (const Kind* implied = implied_kind(relation)) return *implied;
  return kind_with_columns(SqlTable(connection, source).column_names(), relation);
}

Analysis analyse(Connection& connection, const Kind& kind, const Relation& relation,
                 const Source& source, const Options& given,
                 std::function<void(Analysis)> take_part) {
  if (involves_model(connection.db, kind, source, given)) {
    return analyse_with_model(connection, relation, source, given);
  }
  if (const auto model =
          &kind != &classes_kind::kind ? find_model(connection.db, source) : std::nullopt) {
    return analyse_answer_model({&connection, *model}, kind, relation, given);
  }
  return analyse_source(connection, kind, relation, source, given, std::move(take_part));
}

}  // namespace

std::unique_ptr<RowSet> execute(Connection& connection, const Relation& named, const Source& source,
                                const Options& given) {
  if (!named.has_source()) {
    auto rows = std::make_unique<RowSet>(named, given.resolve(named.options, named.name));
    rows->append(std::make_unique<Result>(), QueryContext(connection.db, rows->options()).get());
    return rows;
  }
  const Kind& kind = kind_for(connection, named.name, source, given);
  const Relation& relation = require_relation(kind, named.name);
  std::unique_ptr<RowSet> rows;
  const auto append = [&](const Analysis& analysis, const auto& result_at, bool is_part) {
    QueryContext context(connection.db, analysis.options, analysis.votes);
    if (!rows) rows = std::make_unique<RowSet>(relation, analysis.options);
    for (std::size_t at = 0; at < analysis.groups.size(); ++at) {
      context.get().poll();
      const std::shared_ptr<const Result> group = result_at(at);
      naming_group(analysis.options, *group, [&] { rows->append(group, context.get(), is_part); });
    }
  };
  const auto take_part = [&](Analysis part) {
    append(part, [&](std::size_t at) { return std::move(part.groups[at]); }, true);
  };
  const OpenFits open(connection, kind, relation, source, given);
  std::shared_ptr<const Analysis> whole = open.find();
  if (!whole) {
    whole = std::make_shared<const Analysis>(
        analyse(connection, kind, relation, source, given, take_part));
    if (!rows) open.offer(whole);
  }
  const auto keeping_the_whole = [&](std::size_t at) {
    return std::shared_ptr<const Result>(whole, whole->groups[at].get());
  };
  append(*whole, keeping_the_whole, false);
  return rows;
}

std::string make_report(Connection& connection, const Source& source, const Options& given) {
  const Kind& kind = kind_for(connection, "crowd_report", source, given);
  const Analysis analysis = analyse(connection, kind, *kind.report, source, given, nullptr);
  QueryContext context(connection.db, analysis.options, analysis.votes);
  return kind.write_report(analysis, SqlTable(connection, source),
                           source.query ? "Query" : source.name, context.get());
}

}  // namespace crowd
