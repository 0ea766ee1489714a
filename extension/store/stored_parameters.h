#pragma once

#include "core/kinds/classes/input/alignment.h"
#include "core/kinds/classes/result.h"
#include "extension/store/stored_model.h"

namespace crowd {

// Writes the fit's blocks, and then the counts of changes that 'update' keeps. Returns their hash,
// for the fits table.
std::int64_t write_parameters(ShadowWriter& writer, std::int64_t fit, const Group& group,
                              const Parameters& changes, Runtime& runtime);

// Whether the fit was stored by the same version of the same method.
bool has_current_parameters(const StoredFit& fit, const Estimator& estimator);

class StoredParameters {
 public:
  // Throws unless has_current_parameters. Workers are matched under `worker_case`.
  StoredParameters(const StoredModel& model, const StoredFit& fit, const Estimator& estimator,
                   CaseRule worker_case, Runtime& runtime);

  // Each of `workers` as the fit knew them, or kUnseenWorker.
  std::vector<WorkerId> former_ids(const ValueList& workers, Runtime& runtime) const;
  Parameters for_workers(const ValueList& workers, Runtime& runtime) const {
    return parameters_.for_workers(former_ids(workers, runtime));
  }
  Parameters changes_for(const ValueList& workers, Runtime& runtime) const {
    return changes_.for_workers(former_ids(workers, runtime));
  }
  bool knows_workers() const { return !first_rows_.empty(); }

 private:
  Parameters parameters_;
  Parameters changes_;
  NameIndex workers_;
  // The stored row of each name in `workers_`. Folding case can give several rows one name.
  std::vector<WorkerId> first_rows_;
};

}  // namespace crowd
