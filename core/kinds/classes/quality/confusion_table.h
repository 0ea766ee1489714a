#pragma once

#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/fit.h"

namespace crowd {

struct ConfusionCell {
  WorkerId worker;
  ClassId truth;
  ClassId given;
};

// Every worker's confusion matrix under any fit, in memory that follows the votes rather than
// workers x classes x classes. The fit must outlive it.
class ConfusionTable {
 public:
  ConfusionTable(const Votes& votes, const Fit& fit, Runtime& runtime);

  // The expected number of such votes under the posterior.
  double count(const ConfusionCell& cell) const;
  // P(given | true): the method's own, or else from the smoothed counts.
  double probability(const ConfusionCell& cell) const;
  // Those to which the posterior gives at least a thousandth of a vote, in order.
  std::vector<ConfusionCell> cells_with_evidence() const;

 private:
  // What a sparse posterior spreads evenly over all true classes is kept under truth = kNoClass.
  struct Entry {
    ClassId truth;
    ClassId given;
    double count;
    double row_total;
  };

  std::span<const Entry> entries_of(WorkerId worker) const;
  const Entry* find(WorkerId worker, ClassId truth, ClassId given) const;
  double stored_count(WorkerId worker, ClassId truth, ClassId given) const;
  double stored_total(WorkerId worker, ClassId truth) const;
  void count_by_item(const Votes& votes, const Posterior& posterior, Runtime& runtime);
  void count_by_worker(const Votes& votes, const Posterior& posterior, Runtime& runtime);
  void close_worker();

  std::size_t classes_;
  std::span<const double> own_;
  std::vector<bool> is_reference_;  // Empty without the option reference.
  std::vector<std::size_t> starts_{0};
  std::vector<Entry> entries_;  // By worker, truth and given.
};

}  // namespace crowd
