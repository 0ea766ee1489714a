#pragma once

#include <memory>
#include <vector>

#include "extension/store/stored_items.h"

// The workers table. Assessing every worker of a large source takes longer than the rest of
// an update, so there a worker is assessed again only once a tenth of their votes have changed.
namespace crowd {

// What the workers table holds for one of today's workers.
struct StoredWorker {
  ValueList assessment;  // Empty if it is due again.
  // Their votes on items that have changed since the assessment.
  std::int64_t changed_votes = 0;
};

// One for each worker of `data`, or none if the source is small enough to assess them all.
std::vector<StoredWorker> compare_stored_workers(const StoredModel& model, const StoredFit& fit,
                                                 const Dataset& data,
                                                 std::span<const StoredItem> items,
                                                 Runtime& runtime);

class WorkerRows {
 public:
  // `earlier` may be empty, and must outlive the rows.
  WorkerRows(const Query& query, std::span<const StoredWorker> earlier);
  void write_all(FitRowWriter& writer, const NumberedWorkers& workers, Runtime& runtime);

 private:
  std::span<const StoredWorker> earlier_;
  std::vector<std::uint32_t> votes_;
  std::unique_ptr<const Group> sample_;  // Null if all items are used.
  RelationRows rows_;
};

}  // namespace crowd
