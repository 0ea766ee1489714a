#include "extension/store/commands.h"

#include <array>

#include "extension/source/fitting.h"
#include "extension/store/definition.h"
#include "extension/store/revision.h"

namespace crowd {
namespace {

constexpr std::array<std::string_view, 3> kCommandNames = {"create", "refresh", "update"};
constexpr std::array kTablesByFit = {&kFitsTable, &kWorkersTable, &kClassesTable, &kConfusionTable,
                                     &kParametersTable};
// A fit with more keeps only the cells of worker_confusion that hold evidence.
constexpr double kMostConfusionCells = 1 << 20;

// What a group stores besides its items and parameters. It takes time and may be refused, so it is
// worked out before anything is written.
struct Results {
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

Results results_of(const Query& query, const GroupRevision& revised,
                   const Options& sparse_options) {
  // As JSON the options may pass the limit on their length, and could then not be read back.
  Options::parse(Options(query.options).merge(query.group.fit->chosen).to_json());
  const Votes& votes = query.group.data.votes;
  const double cells = static_cast<double>(votes.workers()) * votes.classes() * votes.classes();
  return {
      {query, revised.workers},
      {"crowd_summary", kFitsTable, query},
      {"crowd_classes", kClassesTable, query},
      {"worker_confusion",
       kConfusionTable,
       {query.group, cells > kMostConfusionCells ? sparse_options : query.options, query.context}}};
}

void delete_each(const Shadow& shadow, const Layout& layout, std::string_view column,
                 std::span<const std::int64_t> ids, Runtime& runtime) {
  Statement statement = shadow.prepare(
      layout, concat("DELETE FROM ", shadow.table(layout), " WHERE ", column, " = ?1"));
  for (const std::int64_t id : ids) {
    runtime.poll();
    statement.bind(1, id).step();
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

void write_group(Writers& writers, const Query& query, GroupRevision& revised, Results& results) {
  const Group& group = query.group;
  const bool sparse = group.fit->posterior.is_sparse();
  if (sparse != revised.was_sparse) {
    for (EarlierItem& item : revised.earlier) item.same_votes = false;
  }
  writers.items.write(revised.id, query, revised.print, revised.earlier);
  results.workers.write_all(revised.id, writers.workers, query.context);
  results.classes.write_all(revised.id, writers.classes, query.context);
  results.confusion.write_all(revised.id, writers.confusion, query.context);
  const std::int64_t hash =
      write_parameters(writers.parameters, revised.id, group, revised.changes, query.context);
  results.summary.put(0, writers.fits << revised.id << group.key.view());
  writers.fits << group.estimator->version << Value::text_or_null(join(group.fit->notes, "\n"))
               << sparse << results.confusion.size() << revised.print.whole << hash;
}

}  // namespace

void create_model(const Shadow& shadow, const Definition& definition) {
  shadow.create_tables();
  shadow.run(kInfoTable,
             concat("INSERT INTO ", shadow.table(kInfoTable),
                    "(format, complete, generation, source, options) VALUES (?1, 0, 0, ?2, ?3)"),
             {kModelFormat, definition.source.name, definition.options.to_json()});
  run_command(shadow, Command::create);
}

void run_command(const Shadow& shadow, Command command) {
  Connection& connection = *shadow.connection;
  const NestingGuard nesting(connection);  // A trigger on a shadow table could run it again.
  ModelInfo info(shadow);
  const Definition definition = info.open().definition();
  const bool continues = command == Command::update && info.get("complete").integer() == 1;
  const std::int64_t generation = (info.get("generation").integer() & (kLargestId - 1)) + 1;
  info.close();

  Inputs inputs = Inputs::read(connection, definition.source, definition.options);
  Study& study = inputs.study;
  const KeyTypes types = KeyTypes::of_source(shadow.db(), definition.source, study.options);
  const std::size_t fits = study.groups.size();
  std::size_t items = 0;
  for (const Group& group : study.groups) items += group.data.items.size();
  Job job(shadow.db(), study.options, study.votes());
  Revision revision = continues ? Revision::from(StoredModel(shadow), inputs, job.context())
                                : Revision::afresh(inputs, job.context());
  if (revision.changes_nothing()) return;

  fit_study(connection, inputs.request, job, study);
  const Options sparse_options = Options(study.options).set("sparse", "on");
  std::vector<Results> results;
  for (const Group& group : study.groups) {
    naming_group(study, group, [&] {
      results.push_back(results_of({group, study.options, job.context()},
                                   revision.groups[results.size()], sparse_options));
    });
  }

  Writers writers(shadow);
  ++connection.model_changes;
  const std::string update_info = concat("UPDATE ", shadow.table(kInfoTable), " SET ");
  shadow.run(kInfoTable, update_info + "complete = 0");
  delete_outdated(shadow, revision, job.context());
  for (std::size_t at = 0; at < study.groups.size(); ++at) {
    write_group(writers, {study.groups[at], study.options, job.context()}, revision.groups[at],
                results[at]);
  }
  shadow.run(kInfoTable,
             update_info +
                 "complete = 1, generation = ?, fits = ?, items = ?, item_type = ?, "
                 "label_type = ?, group_type = ?, command = ?, "
                 "fitted_at = strftime('%Y-%m-%dT%H:%M:%SZ'), crowd_version = crowd_version()",
             {generation, fits, items, types.item, types.label, types.group,
              kCommandNames[static_cast<std::size_t>(command)]});
}

}  // namespace crowd
