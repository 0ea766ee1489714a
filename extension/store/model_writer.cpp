#include "extension/store/model_writer.h"

#include <array>
#include <functional>

#include "extension/store/numbered_writer.h"
#include "extension/store/upgrade.h"

namespace crowd {
namespace {

constexpr std::array<std::string_view, 3> kCommandNames = {"create", "refresh", "update"};
constexpr std::array kTablesByFit = {&kFitsTable,      &kWorkersTable,    &kClassesTable,
                                     &kConfusionTable, &kParametersTable, &kFitStateTable,
                                     &kWorkerIdsTable, &kSurenessTable};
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
        by_number(shadow) {}

  ShadowWriter fits;
  ItemWriter items;
  FitRowWriter workers, classes;
  NumberedWriter by_number;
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

void delete_fits(const Shadow& shadow, const Layout& layout, std::span<const std::int64_t> ids,
                 Runtime& runtime) {
  Statement statement =
      shadow.prepare(layout, concat("DELETE FROM ", shadow.table(layout), " WHERE fit = ?1"));
  for (const std::int64_t id : ids) {
    runtime.poll();
    statement.bind(1, id).run();
  }
}

void delete_outdated(const Shadow& shadow, const Revision& revision, ItemWriter& items,
                     Runtime& runtime) {
  if (revision.replaces_all) {
    // Without a WHERE, SQLite clears the table in one step that no interrupt can stop.
    shadow.run(kItemsTable, concat("DELETE FROM ", shadow.table(kItemsTable), " WHERE 1"));
    for (const Layout* layout : kTablesByFit) {
      shadow.run(*layout, "DELETE FROM " + shadow.table(*layout));
    }
    return;
  }
  for (const Layout* layout : kTablesByFit) {
    delete_fits(shadow, *layout, revision.outdated_fits, runtime);
  }
  items.remove(revision.gone_items, runtime);
  std::vector<std::int64_t> continued;
  for (const GroupRevision& group : revision.groups) {
    if (group.continues) continued.push_back(group.id);
  }
  for (const Layout* layout : {&kFitsTable, &kFitStateTable}) {
    delete_fits(shadow, *layout, continued, runtime);
  }
}

void write_group(Writers& writers, const Query& query, GroupRevision& revised, GroupRows& rows) {
  const Group& group = group_of(query);
  const Votes& votes = group.data.votes;
  Runtime& runtime = query.runtime;
  const bool sparse = group.fit->posterior.is_sparse();
  if (sparse != revised.was_sparse) {
    for (StoredItem& item : revised.earlier) item.same_votes = false;
  }
  const NumberedWorkers workers(group.data.workers, std::move(revised.numbers));
  writers.items.write({revised.id, query, revised.fingerprint, revised.earlier, workers},
                      outdated_items(group, revised.earlier, runtime));
  writers.workers.start(revised.id, revised.continues);
  rows.workers.write_all(writers.workers, workers, runtime);
  writers.workers.finish(runtime);
  writers.classes.start(revised.id, revised.continues);
  rows.classes.write_all(writers.classes, runtime);
  writers.classes.finish(runtime);

  const auto size = static_cast<std::uint32_t>(votes.size());
  const OwnedValue notes(rows.summary.cell(0, rows.summary.width() - 1));
  const std::int64_t hash = writers.by_number.write(
      {.fit = revised.id,
       .has_rows = revised.continues,
       .group_key = group.key.view(),
       .state = {.items_hash = revised.fingerprint.items_hash(),
                 .fitted_votes = revised.fitted_votes.value_or(size),
                 .scanned_votes = size,
                 .scanned_workers = votes.workers(),
                 .provisional = revised.provisional},
       .notes = notes.view(),
       .workers = workers,
       .worker_votes = votes.count_by_worker(),
       .classes = group.data.classes,
       .parameters = group.fit->parameters,
       .changes = revised.changes,
       .confusion_rows = rows.confusion.size(),
       .confusion_cell = std::bind_front(&RelationRows::cell, &rows.confusion)},
      runtime);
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
  shadow.run(kInfoTable,
             concat("UPDATE ", shadow.table(kInfoTable), " SET complete = 0, format = ?1"),
             {kModelFormat});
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

void end_item_writing(const Shadow& shadow, std::int64_t added_items) {
  shadow.run(kInfoTable,
             concat("UPDATE ", shadow.table(kInfoTable), " SET complete = 1, items = items + ?1"),
             {added_items});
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

  if (stored_format(shadow) == 1) create_added_tables(shadow);
  Writers writers(shadow);
  begin_writing(shadow);
  delete_outdated(shadow, revision, writers.items, runtime);
  for (std::size_t at = 0; at < inputs.groups.size(); ++at) {
    write_group(writers, {inputs.groups[at], inputs.options, runtime}, revision.groups[at],
                rows[at]);
  }
  end_writing(shadow, totals);
}

}  // namespace crowd
