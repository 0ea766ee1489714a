#pragma once

#include <vector>

#include "extension/store/inputs.h"
#include "extension/store/stored_parameters.h"
#include "extension/store/stored_workers.h"

namespace crowd {

struct GroupRevision {
  std::int64_t id = 0;
  Fingerprint print;
  Parameters changes = {};                // As resumption.h counts them.
  std::vector<EarlierItem> earlier = {};  // Empty for a group that is written afresh.
  std::vector<EarlierWorker> workers = {};
  bool was_sparse = false;
};

// What a command has to fit, to delete and to write.
struct Revision {
  std::vector<GroupRevision> groups;  // One for each group of the study.
  bool replaces_all = false;          // If not, these two list what to delete.
  std::vector<std::int64_t> outdated_fits = {};
  std::vector<std::int64_t> gone_items = {};

  static Revision afresh(const Inputs& inputs, Runtime& runtime);
  // Takes the groups that have not changed out of the study, and lets the others resume if they
  // have a stored fit with the same classes.
  static Revision from(const StoredModel& model, Inputs& inputs, Runtime& runtime);

  bool changes_nothing() const { return !replaces_all && groups.empty() && outdated_fits.empty(); }
};

}  // namespace crowd
