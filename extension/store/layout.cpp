#include "extension/store/layout.h"

namespace crowd {
namespace {

using enum FieldType;

constexpr auto kInfo = std::to_array<Field>({
    {"format", integer},
    {"complete", flag},
    {"generation", integer},
    {"source", text},
    {"options", text},
    {"fits", count},
    {"items", count},
    {"item_type", text},
    {"label_type", text},
    {"group_type", text},
    {"command", text},
    {"fitted_at", text},
    {"crowd_version", text},
});

constexpr auto kFits = std::to_array<Field>({
    {"fit", row_id},
    {"group_key", anything},
    {"method", text},
    {"options", text},
    {"votes", count},
    {"items", count},
    {"workers", count},
    {"classes", count},
    {"skipped", integer},
    {"iterations", integer},
    {"converged", flag},
    {"objective", real_or_null},
    {"log_likelihood", real_or_null},
    {"notes", text_or_null},
    {"method_version", integer},
    {"method_notes", text_or_null},
    {"sparse_posterior", flag},
    {"confusion_rows", count},
    {"source_hash", integer},
    {"parameters_hash", integer},
});

constexpr auto kItems = std::to_array<Field>({
    {"item", key},
    {"label", anything},
    {"confidence", share_or_null},
    {"tied", flag},
    {"votes", count},
    {"agreeing", count},
    {"runner_up", anything},
    {"entropy", real_or_null},
    {"is_gold", flag},
    {"label_number", anything},
    {"group_key", anything},
    {"id", row_id},
    {"fit", integer},
    {"lookup", key},
    {"votes_hash", integer},
    {"unlisted", share_or_null},
    {"posterior", text},
});

constexpr auto kWorkers = std::to_array<Field>({
    {"fit", integer},
    {"position", count},
    {"worker", anything},
    {"votes", count},
    {"accuracy", share_or_null},
    {"accuracy_low", share_or_null},
    {"accuracy_high", share_or_null},
    {"weight", real_or_null},
    {"gold_votes", count},
    {"gold_accuracy", share_or_null},
    {"flag", text},
    {"changed_votes", count},
});

constexpr auto kClasses = std::to_array<Field>({
    {"fit", integer},
    {"position", count},
    {"label", key},
    {"prior", share_or_null},
    {"votes", count},
    {"items", count},
});

constexpr auto kConfusion = std::to_array<Field>({
    {"fit", integer},
    {"position", integer},
    {"worker", anything},
    {"true_label", key},
    {"given_label", key},
    {"probability", share_or_null},
    {"count", real},
});

constexpr auto kParameters = std::to_array<Field>({
    {"fit", integer},
    {"position", count},
    {"block", text},
    {"scope", text},
    {"worker", anything},
    {"numbers", text},
});

constexpr auto kFitState = std::to_array<Field>({
    {"fit", row_id},
    {"lookup", anything},
    {"item_updates", integer},
    {"items_hash", integer},
    {"fitted_votes", count},
    {"scanned_votes", count},
    {"scanned_workers", count},
    {"provisional", flag},
    {"shared_rows", count},
    {"worker_rows", count},
    {"shared_hash", integer},
    {"notes", text_or_null},
    {"mean_confusion", text},
});

constexpr auto kWorkerIds = std::to_array<Field>({
    {"fit", integer},
    {"position", count},
    {"worker", anything},
    {"lookup", key},
    {"scanned_votes", count},
    {"parameters_hash", integer},
});

constexpr auto kSureness = std::to_array<Field>({
    {"fit", integer},
    {"is_gold", flag},
    {"votes", count},
    {"confidence", real},
    {"lookup", key},
    {"id", integer},
    {"voters", text_or_null},
    {"updated_alone", flag},
});

constexpr std::string_view kByPosition = ", PRIMARY KEY (fit, position)) WITHOUT ROWID";

}  // namespace

std::string_view declared_type(FieldType type) {
  switch (type) {
    case FieldType::anything:
    case FieldType::key:
      return "";
    case FieldType::row_id:
      return "INTEGER PRIMARY KEY";
    case FieldType::real:
    case FieldType::real_or_null:
    case FieldType::share_or_null:
      return "REAL";
    case FieldType::text:
    case FieldType::text_or_null:
      return "TEXT";
    default:
      return "INTEGER";
  }
}

constinit const Layout kInfoTable{"info", kInfo, ")"};
constinit const Layout kFitsTable{"fits", kFits, ")"};
// A constraint's index follows its table through a rename, as one from CREATE INDEX would not.
constinit const Layout kItemsTable{"items", kItems, ", UNIQUE (lookup, id))"};
constinit const Layout kWorkersTable{"workers", kWorkers, kByPosition};
constinit const Layout kClassesTable{"classes", kClasses, kByPosition};
constinit const Layout kConfusionTable{"confusion", kConfusion, kByPosition};
constinit const Layout kParametersTable{"parameters", kParameters,
                                        ", PRIMARY KEY (fit, position))"};
constinit const Layout kFitStateTable{"fitstate", kFitState, ", UNIQUE (lookup, fit))"};
constinit const Layout kWorkerIdsTable{
    "workerids", kWorkerIds,
    ", PRIMARY KEY (fit, position), UNIQUE (fit, lookup, position)) WITHOUT ROWID"};
// No index on the items table: this one is filled in order, and an older model can gain it.
constinit const Layout kSurenessTable{
    "sureness", kSureness,
    ", PRIMARY KEY (fit, is_gold, votes, confidence, lookup, id)) WITHOUT ROWID"};

}  // namespace crowd
