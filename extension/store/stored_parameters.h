#pragma once

#include "core/kinds/classes/input/alignment.h"
#include "core/kinds/classes/result.h"
#include "extension/store/worker_ids.h"

namespace crowd {

// What write_parameters leaves for the other tables.
struct WrittenParameters {
  std::int64_t hash = 0;
  std::int64_t shared_hash = 0;
  std::vector<std::int64_t> worker_hashes;
  std::uint32_t shared_rows = 0;
  std::uint32_t worker_rows = 0;
};

// Writes the method's blocks, and the counts of changes that 'update' keeps. The rows that are no
// worker's come first, and then each worker's together, so that a new worker moves no other row.
WrittenParameters write_parameters(FitRowWriter& writer, const Parameters& own,
                                   const Parameters& changes, const NumberedWorkers& workers,
                                   Runtime& runtime);

// The method's parameters for just these workers, where nothing stands for one who is new. It reads
// no other worker's rows. Not for format 1.
Parameters read_parameters_of(const Shadow& shadow, const StoredFit& fit,
                              std::span<const std::optional<KnownWorker>> workers,
                              Runtime& runtime);

// Stands for the method that stored the fit, whose parameters this release may not use.
Estimator as_stored(const StoredFit& fit);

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
