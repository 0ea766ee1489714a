#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/input/history.h"
#include "core/kinds/classes/model/fit.h"
#include "extension/source/source.h"
#include "extension/store/shadow.h"

namespace crowd {

// What a model fits: its source's name, and the options as the user gave them.
struct Definition {
  Source source;
  Options options;
};

// Options that a shadow table holds as JSON.
Options stored_options(const Shadow& shadow, const Layout& layout, const Value& json);

// The kind of answer that a model's options name, and that of a model.
const Kind& kind_in(const Options& options);
const Kind& stored_kind(const Shadow& shadow);
std::int64_t stored_format(const Shadow& shadow);

// The one row of a model's info table. While it is open, so is a read transaction, and all that is
// read from the model belongs to one fit.
class ModelInfo {
 public:
  // Throws for a format that this release does not know.
  explicit ModelInfo(const Shadow& shadow);

  // Reads the row again. Both throw if it is damaged, and the second also for a half-written fit.
  ModelInfo& open();
  ModelInfo& open_complete();
  void close() { rows_.reset(); }

  Value get(std::string_view column) const { return rows_.get(column); }
  Definition definition() const;

 private:
  const Shadow& shadow_;
  ShadowRows rows_;
};

// A row of the fit state table: how old a fit is, and where its parameters lie.
struct FitState {
  std::int64_t item_updates = 0;  // Since the last command that scanned the group's votes.
  std::int64_t items_hash = 0;    // The sum of the items' hashes.
  std::uint32_t fitted_votes = 0;
  std::uint32_t scanned_votes = 0;  // At that command, which may have kept older parameters.
  std::uint32_t scanned_workers = 0;
  // An item update had to make the fit, or made an earlier one and no gold item has a vote yet.
  bool provisional = false;
  // The rows of the parameters table that are no worker's, and those that each worker has.
  std::uint32_t shared_rows = 0;
  std::uint32_t worker_rows = 0;
  std::int64_t shared_hash = 0;
};

// A row of the fits table: one group of by=, or the whole source.
struct StoredFit {
  std::int64_t id;
  OwnedValue key;
  const Options* options;  // All that were in force, chosen ones included.
  std::int64_t method_version;
  std::uint32_t votes, items, workers, classes, confusion_rows;
  bool sparse_posterior;
  std::int64_t source_hash, parameters_hash;
  FitState state = {};  // In format 1, only its counts of votes and workers are set.

  CaseRule worker_case() const { return case_rule_named(options->text("worker_case")); }
  // An empty fit may have declared classes, and stores none.
  std::uint32_t class_rows() const { return items > 0 ? classes : 0; }
  bool has_every_confusion_cell() const {
    return static_cast<double>(state.scanned_workers) * classes * classes == confusion_rows;
  }
};

// A complete model, open for reading.
class StoredModel {
 public:
  explicit StoredModel(Shadow shadow);
  // Only the fits of these groups, at a cost that the others do not raise. Not for format 1.
  StoredModel(Shadow shadow, const ValueList& group_keys);
  StoredModel(const StoredModel&) = delete;
  StoredModel& operator=(const StoredModel&) = delete;

  const Shadow& shadow() const { return shadow_; }
  const Definition& definition() const { return definition_; }
  std::int64_t format() const { return info_.get("format").integer(); }
  // The options in force. With by=, the chosen ones are those of the first group.
  const Options& options() const { return fits_.empty() ? definition_.options : *fits_[0].options; }
  // In key order.
  const std::vector<StoredFit>& fits() const { return fits_; }
  // Whether any of them has or is so; see FitState.
  bool has_item_updates() const;
  bool is_provisional() const;
  // Null if there is no such group.
  const StoredFit* fit_for(const Value& group_key) const;
  // The place in fits() of the fit that a row of that table names. Throws if there is none.
  std::size_t place_of(std::int64_t id, const Layout& layout) const;

  ValueList classes(const StoredFit& fit) const;
  // A Fit with the stored iterations, notes and method options, but no posterior or parameters.
  Fit summary(const StoredFit& fit, std::span<const OptionSpec> method_options) const;
  // Adds the workers' counts. Unless `grouped`, those of every fit serve every group.
  void read_history(bool grouped, History& history) const;
  // Throws unless a fit's rows in that table are as many as were written.
  void expect_rows(const Layout& layout, std::size_t found, std::size_t written) const;

 private:
  void read_fits(ShadowRows& rows);
  void index_fits();

  Shadow shadow_;
  ModelInfo info_;
  Definition definition_;
  std::map<std::string, Options, std::less<>> distinct_options_;  // Most groups share theirs.
  std::vector<StoredFit> fits_;
  std::map<std::int64_t, std::size_t> places_;
};

// The shadow tables of the model that `source` must name. `role` says in the error what it was for.
Shadow require_model(Connection& connection, const Source& source, std::string_view role);

}  // namespace crowd
