#pragma once

#include <vector>

#include "extension/store/stored_parameters.h"
#include "extension/store/stored_workers.h"

namespace crowd {

// How one group differs from what is stored.
struct GroupRevision {
  std::int64_t id = 0;  // In the fits table.
  Fingerprint fingerprint;
  Parameters changes = {};                  // The counts that resume() keeps.
  std::vector<StoredItem> earlier = {};     // Empty for a group that is written afresh.
  std::vector<StoredWorker> workers = {};   // Empty if all are assessed again.
  bool was_sparse = false;                  // Of the stored posterior.
  bool continues = false;                   // Its stored rows stay, and are brought up to date.
  std::vector<std::uint32_t> numbers = {};  // Of its workers, if it continues.
  std::optional<std::uint32_t> fitted_votes = std::nullopt;  // If it keeps its parameters.
  bool provisional = false;                                  // As in FitState.
};

// What a command has to fit, to delete and to write.
struct Revision {
  std::vector<GroupRevision> groups;  // One for each group of the inputs.
  bool replaces_all = false;          // If not, these two list what to delete.
  std::vector<std::int64_t> outdated_fits = {};
  std::vector<std::int64_t> gone_items = {};

  static Revision afresh(const GroupedData& inputs, Runtime& runtime);
  // Writes `inputs` afresh, provisionally, in place of the fits of `some`, and leaves the others.
  static Revision replacing(const StoredModel& some, const GroupedData& inputs, Runtime& runtime);
  // Takes the groups that have not changed out of `inputs`, and lets the others resume if they
  // have a stored fit with the same classes.
  static Revision from(const StoredModel& model, GroupedData& inputs, Runtime& runtime);

  bool changes_nothing() const { return !replaces_all && groups.empty() && outdated_fits.empty(); }
};

// A fit that is resumed for ever stays in the optimum that its first votes chose, so a model counts
// what has changed since its last fresh fit. These are the counts to store with a fresh fit: zeros,
// or none if the group can never resume.
Parameters no_changes(const Group& group, const Estimator& estimator, Runtime& runtime);

struct Resumption {
  Parameters changes;
  bool restarts = false;  // The group could have resumed, but is fitted afresh.
};

// Decides how 'update' treats the group: it gives it a warm start, or the stored parameters as
// pretrained ones, or leaves it to a fresh fit.
Resumption resume(const StoredModel& model, const Request& request,
                  std::span<const StoredItem> earlier, Group& group, Runtime& runtime);

}  // namespace crowd
