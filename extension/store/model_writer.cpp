#include "extension/store/model_writer.h"

#include <array>

namespace crowd {
namespace {

constexpr std::array<std::string_view, 3> kCommandNames = {"create", "refresh", "update"};
constexpr std::array kTablesByFit = {&kFitsTable, &kWorkersTable, &kClassesTable, &kConfusionTable,
                                     &kParametersTable};
// A fit with more keeps only the cells of the confusion table that hold evidence.
constexpr double kMostConfusionCells = 1 << 20;

// What a group stores besides its items and parameters. It takes time and may be refused, so it is
// worked out before anything is written.
struct GroupRows {
  WorkerRows workers;
  RelationRows summary, classes, confusion;
};

struct Writers {
  explicit Writers(const Shadow& shadow)
      : fits(shadow, kFitsTable),
        items(shadow),
        workers(shadow, kWorkersTable),
        classes(shadow, kClassesTable),
        confusion(shadow, kConfusionTable),
        parameters(shadow, kParametersTable) {}

  ShadowWriter fits;
  ItemWriter items;
  ShadowWriter workers, classes, confusion, parameters;
};

GroupRows rows_of(const Query& query, const GroupRevision& revised, const Options& sparse_options) {
  // As JSON the options may pass the limit on their length, and could then not be read back.
  Options::parse(Options(query.options).merge(group_of(query).fit->chosen).to_json());
  const Votes& votes = group_of(query).data.votes;
  const double cells = static_cast<double>(votes.workers()) * votes.classes() * votes.classes();
  return {{query, revised.workers},
          {kFitsTable, query},
          {kClassesTable, query},
          {kConfusionTable,
           {group_of(query), cells > kMostConfusionCells ? sparse_options : query.options,
            query.runtime}}};
}

void delete_each(const Shadow& shadow, const Layout& layout, std::string_view column,
                 std::span<const std::int64_t> ids, Runtime& runtime) {
  Statement statement = shadow.prepare(
      layout, concat("DELETE FROM ", shadow.table(layout), " WHERE ", column, " = ?1"));
  for (const std::int64_t id : ids) {
    runtime.poll();
    statement.bind(1, id).run();
  }
}

void delete_outdated(const Shadow& shadow, const Revision& revision, Runtime& runtime) {
  if (revision.replaces_all) {
    // Without a WHERE, SQLite clears the table in one step that no interrupt can stop.
    shadow.run(kItemsTable, concat("DELETE FROM ", shadow.table(kItemsTable), " WHERE 1"));
    for (const Layout* layout : kTablesByFit) {
      shadow.run(*layout, "DELETE FROM " + shadow.table(*layout));
    }
    return;
  }
  delete_each(shadow, kItemsTable, "id", revision.gone_items, runtime);
  for (const Layout* layout : kTablesByFit) {
    delete_each(shadow, *layout, "fit", revision.outdated_fits, runtime);
  }
}

void write_group(Writers& writers, const Query& query, GroupRevision& revised, GroupRows& rows) {
  const Group& group = group_of(query);
  const bool sparse = group.fit->posterior.is_sparse();
  if (sparse != revised.was_sparse) {
    for (StoredItem& item : revised.earlier) item.same_votes = false;
  }
  writers.items.write(revised.id, query, revised.fingerprint, revised.earlier);
  rows.workers.write_all(revised.id, writers.workers, query.runtime);
  rows.classes.write_all(revised.id, writers.classes, query.runtime);
  rows.confusion.write_all(revised.id, writers.confusion, query.runtime);
  const std::int64_t hash =
      write_parameters(writers.parameters, revised.id, group, revised.changes, query.runtime);
  rows.summary.put(0, writers.fits << revised.id << group.key.view());
  writers.fits << group.estimator->version << Value::text_or_null(join(group.fit->notes, "\n"))
               << sparse << rows.confusion.size() << revised.fingerprint.whole << hash;
}

}  // namespace

void create_empty_model(const Shadow& shadow, Shadow::Tables tables, const Definition& definition) {
  shadow.create_tables(tables);
  shadow.run(kInfoTable,
             concat("INSERT INTO ", shadow.table(kInfoTable),
                    "(format, complete, generation, source, options) VALUES (?1, 0, 0, ?2, ?3)"),
             {kModelFormat, definition.source.name, definition.options.to_json()});
}

void begin_writing(const Shadow& shadow) {
  ++shadow.connection->model_changes;
  shadow.run(kInfoTable, concat("UPDATE ", shadow.table(kInfoTable), " SET complete = 0"));
}

void end_writing(const Shadow& shadow, const ModelTotals& totals) {
  shadow.run(kInfoTable,
             concat("UPDATE ", shadow.table(kInfoTable), " SET ") +
                 "complete = 1, generation = ?, fits = ?, items = ?, item_type = ?, "
                 "label_type = ?, group_type = ?, command = ?, "
                 "fitted_at = strftime('%Y-%m-%dT%H:%M:%SZ'), crowd_version = crowd_version()",
             {totals.generation, totals.fits, totals.items, totals.types.item, totals.types.label,
              totals.types.group, kCommandNames[static_cast<std::size_t>(totals.command)]});
}

void write_model(const Shadow& shadow, const GroupedData& inputs, Revision& revision,
                 const ModelTotals& totals, Runtime& runtime) {
  const Options sparse_options = Options(inputs.options).set("sparse", "on");
  std::vector<GroupRows> rows;
  for (const Group& group : inputs.groups) {
    naming_group(inputs.options, group, [&] {
      rows.push_back(
          rows_of({group, inputs.options, runtime}, revision.groups[rows.size()], sparse_options));
    });
  }

  Writers writers(shadow);
  begin_writing(shadow);
  delete_outdated(shadow, revision, runtime);
  for (std::size_t at = 0; at < inputs.groups.size(); ++at) {
    write_group(writers, {inputs.groups[at], inputs.options, runtime}, revision.groups[at],
                rows[at]);
  }
  end_writing(shadow, totals);
}

}  // namespace crowd
