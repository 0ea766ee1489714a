#include "extension/store/stored_model.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/kinds.h"

namespace crowd {
namespace {

void check_format(const Shadow& shadow, ShadowRows& rows) {
  if (!rows.step()) throw shadow.damage(kInfoTable, "is empty");
  const std::int64_t format = rows.get("format").integer();
  if (format >= 1 && format <= kModelFormat) return;
  if (format < 1) throw shadow.damage(kInfoTable, concat("gives the format ", format));
  throw Error(concat(shadow.title(), " has format ", format, ", and this release reads format ",
                     kModelFormat,
                     "; upgrade sqlite-crowd, or drop the model and create it again"));
}

// A later format may have other columns, so its number is read on its own.
ShadowRows info_of_known_format(const Shadow& shadow) {
  ShadowRows rows(shadow, kInfoTable, {"format"});
  check_format(shadow, rows);
  if (rows.step()) throw shadow.damage(kInfoTable, "has several rows");
  return {shadow, kInfoTable, {}};
}

FitState state_in(const ShadowRows& row) {
  const auto count = [&](std::string_view column) {
    return static_cast<std::uint32_t>(row.get(column).integer());
  };
  return {.item_updates = row.get("item_updates").integer() & (kLargestId - 1),
          .items_hash = row.get("items_hash").integer(),
          .fitted_votes = count("fitted_votes"),
          .scanned_votes = count("scanned_votes"),
          .scanned_workers = count("scanned_workers"),
          .provisional = count("provisional") == 1,
          .shared_rows = count("shared_rows"),
          .worker_rows = count("worker_rows"),
          .shared_hash = row.get("shared_hash").integer()};
}

Value key_of_fit(const StoredFit& fit) { return key_of(fit.key.view()); }
bool key_precedes(const Value& left, const Value& right) { return compare_keys(left, right) < 0; }

}  // namespace

Options stored_options(const Shadow& shadow, const Layout& layout, const Value& json) {
  try {
    if (json.bytes().starts_with('{')) return Options::parse(json.bytes());
  } catch (const Error& error) {
    throw shadow.damage(layout, concat("holds unreadable options (", error.what(), ')'));
  }
  throw shadow.damage(layout, "holds options that are no JSON object");
}

const Kind& kind_in(const Options& options) {
  return options.has("kind") ? find_kind(options.text("kind")) : *all_kinds().front();
}

const Kind& stored_kind(const Shadow& shadow) {
  return kind_in(ModelInfo(shadow).open().definition().options);
}

std::int64_t stored_format(const Shadow& shadow) {
  return ModelInfo(shadow).open().get("format").integer();
}

ModelInfo::ModelInfo(const Shadow& shadow) : shadow_(shadow), rows_(info_of_known_format(shadow)) {}

ModelInfo& ModelInfo::open() {
  rows_.reset();
  check_format(shadow_, rows_);
  return *this;
}

ModelInfo& ModelInfo::open_complete() {
  if (open().get("complete").integer() == 1) return *this;
  throw Error(concat(shadow_.title(), " is incomplete, because a command failed ",
                     "while it was writing; roll the transaction back, or 'refresh' the model"));
}

Definition ModelInfo::definition() const {
  return {{std::string(get("source").bytes()), {}, shadow_.home_schema()},
          stored_options(shadow_, kInfoTable, get("options"))};
}

StoredModel::StoredModel(Shadow shadow)
    : shadow_(std::move(shadow)), info_(shadow_), definition_(info_.open_complete().definition()) {
  if (const Kind& kind = kind_in(definition_.options); &kind != all_kinds().front()) {
    throw Error(concat(shadow_.title(), " holds ", kind.name,
                       ", and only a model of classes can serve here"));
  }
  ShadowRows rows(shadow_, kFitsTable, {});
  read_fits(rows);
  expect_rows(kFitsTable, fits_.size(), info_.get("fits").integer());
  index_fits();
  std::int64_t items = 0;
  for (const StoredFit& fit : fits_) items += fit.items;
  if (items != info_.get("items").integer()) {
    throw shadow_.damage(kFitsTable, "disagrees with the info table on the number of items");
  }
  if (format() == 1) return;
  ShadowRows states(shadow_, kFitStateTable, {});
  std::size_t found = 0;
  for (; states.step(); ++found) {
    fits_[place_of(states.get("fit").integer(), kFitStateTable)].state = state_in(states);
  }
  expect_rows(kFitStateTable, found, fits_.size());
}

StoredModel::StoredModel(Shadow shadow, const ValueList& group_keys)
    : shadow_(std::move(shadow)), info_(shadow_), definition_(info_.open_complete().definition()) {
  ShadowRows states(shadow_, kFitStateTable, {}, "WHERE s.lookup IS ?1");
  ShadowRows rows(shadow_, kFitsTable, {}, "WHERE s.fit = ?1");
  for (std::size_t at = 0; at < group_keys.size(); ++at) {
    if (!states.seek(key_of(group_keys[at])).step()) continue;
    const std::size_t before = fits_.size();
    read_fits(rows.seek(states.get("fit")));
    expect_rows(kFitsTable, fits_.size() - before, 1);
    fits_.back().state = state_in(states);
  }
  index_fits();
}

void StoredModel::index_fits() {
  std::ranges::sort(fits_, key_precedes, key_of_fit);
  for (std::size_t at = 0; at < fits_.size(); ++at) {
    if (!places_.emplace(fits_[at].id, at).second || fit_for(fits_[at].key.view()) != &fits_[at]) {
      throw shadow_.damage(kFitsTable, "holds a group twice");
    }
  }
}

void StoredModel::read_fits(ShadowRows& rows) {
  const auto count = [&](std::string_view column) {
    return static_cast<std::uint32_t>(rows.get(column).integer());
  };
  while (rows.step()) {
    const Value json = rows.get("options");
    auto options = distinct_options_.find(json.bytes());
    if (options == distinct_options_.end()) {
      options =
          distinct_options_.emplace(json.bytes(), stored_options(shadow_, kFitsTable, json)).first;
    }
    fits_.push_back({.id = rows.get("fit").integer(),
                     .key = OwnedValue(rows.get("group_key")),
                     .options = &options->second,
                     .method_version = rows.get("method_version").integer(),
                     .votes = count("votes"),
                     .items = count("items"),
                     .workers = count("workers"),
                     .classes = count("classes"),
                     .confusion_rows = count("confusion_rows"),
                     .sparse_posterior = count("sparse_posterior") == 1,
                     .source_hash = rows.get("source_hash").integer(),
                     .parameters_hash = rows.get("parameters_hash").integer(),
                     .state = {.fitted_votes = count("votes"),
                               .scanned_votes = count("votes"),
                               .scanned_workers = count("workers")}});
    const StoredFit& fit = fits_.back();
    if (fit.classes > kMostClasses || fit.id < 1 || fit.id > kLargestId ||
        rows.get("method") != Value(fit.options->text("method"))) {
      throw shadow_.damage(kFitsTable, "holds a fit that cannot be");
    }
  }
}

bool StoredModel::has_item_updates() const {
  return std::ranges::any_of(fits_,
                             [](const StoredFit& fit) { return fit.state.item_updates > 0; });
}

bool StoredModel::is_provisional() const {
  return std::ranges::any_of(fits_, [](const StoredFit& fit) { return fit.state.provisional; });
}

const StoredFit* StoredModel::fit_for(const Value& group_key) const {
  const auto found = std::ranges::equal_range(fits_, key_of(group_key), key_precedes, key_of_fit);
  return found.empty() ? nullptr : &found.front();
}

std::size_t StoredModel::place_of(std::int64_t id, const Layout& layout) const {
  const auto found = places_.find(id);
  if (found == places_.end()) throw shadow_.damage(layout, concat("names an unknown fit, ", id));
  return found->second;
}

ValueList StoredModel::classes(const StoredFit& fit) const {
  ShadowRows rows(shadow_, kClassesTable, {"label"}, "WHERE s.fit = ?1 ORDER BY s.position");
  ValueList classes;
  Interner distinct;
  for (rows.seek(fit.id); rows.step();) {
    if (distinct.intern(key_of(rows[0])) != classes.size()) {
      throw shadow_.damage(kClassesTable, "holds a class twice");
    }
    classes.push_back(rows[0]);
  }
  expect_rows(kClassesTable, classes.size(), fit.class_rows());
  return classes;
}

Fit StoredModel::summary(const StoredFit& fit, std::span<const OptionSpec> method_options) const {
  Fit summary;
  summary.chosen = fit.options->only(method_options);
  ShadowRows rows(shadow_, kFitsTable, {"iterations", "converged", "method_notes"},
                  "WHERE s.fit = ?1");
  if (!rows.seek(fit.id).step()) return summary;
  summary.iterations = rows[0].integer();
  summary.converged = rows[1].integer() == 1;
  for (std::string_view notes = rows[2].is_null() ? "" : rows[2].bytes(); !notes.empty();) {
    summary.notes.emplace_back(notes.substr(0, notes.find('\n')));
    notes.remove_prefix(std::min(notes.size(), summary.notes.back().size() + 1));
  }
  return summary;
}

void StoredModel::expect_rows(const Layout& layout, std::size_t found, std::size_t written) const {
  shadow_.expect_rows(layout, found, static_cast<std::int64_t>(written));
}

Shadow require_model(Connection& connection, const Source& source, std::string_view role) {
  if (const auto table = find_model(connection.db, source)) return {&connection, *table};
  throw Error(concat(role, " must name a stored model, and ", source.title(), " is none; make one ",
                     "with CREATE VIRTUAL TABLE name USING crowd_model(source=TABLE)"));
}

void StoredModel::read_history(bool grouped, History& history) const {
  ShadowRows rows(shadow(), kConfusionTable, {"worker", "true_label", "given_label", "count"},
                  "WHERE s.fit = ?1");
  for (const StoredFit& fit : fits()) {
    std::size_t found = 0;
    for (rows.seek(fit.id); rows.step(); ++found) {
      history.add(grouped ? fit.key.view() : Value(), rows[0], rows[1], rows[2], rows[3]);
    }
    expect_rows(kConfusionTable, found, fit.confusion_rows);
  }
}

}  // namespace crowd
