#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/votes.h"
#include "core/port/memory.h"

namespace crowd {

// Whether an unpinned item with a single vote adds to the counts. Such a vote says nothing about
// who errs, and counting it reinforces whichever class the model already assigns to it.
enum class LoneVotes : std::uint8_t { counted, left_out };

// One worker's matrix, in any layout.
struct MatrixCells {
  double* first;
  std::size_t truth_step;
  std::size_t given_step;
};

// The E step of a confusion-matrix model, fused with the counting for the next M step: one
// vectorised pass over the votes that stores no posterior unless asked. It keeps its tables between
// rounds. Each part of the items has its own table, or "lane", so threads do not change the sums.
class Expectation {
 public:
  Expectation(Votes votes, LoneVotes lone_votes, Runtime& runtime);

  // Returns the log-likelihood of the counted items. Either output may be null; `posterior` must be
  // dense. A lone vote that is left out gets no posterior.
  double run(const ConfusionModel& model, ConfusionModel* counts, Posterior* posterior);

  // The counts under the vote shares.
  ConfusionModel count_vote_shares();

  // EM that never leaves the tables, since with many workers each copy of them is large. After
  // start(), a round is update() and then run_updated().

  // Counts under the model, or without one under the vote shares.
  void start(const ConfusionModel* model) { sweep(model, nullptr, nullptr); }
  // The two functions turn counts into probabilities, in place.
  void update(const std::function<void(std::span<double>)>& estimate_prior,
              const std::function<void(WorkerId, MatrixCells)>& estimate_matrix);
  double run_updated(Posterior* posterior);
  // The last model, and the counts under it. The tables shrink as these grow.
  std::pair<ConfusionModel, ConfusionModel> finish() &&;

 private:
  struct Lane {
    // A row per worker and given label: its likelihood under each true class, and beside that its
    // counts, so that with four classes a vote touches one cache line. A last row is for the prior.
    AlignedVector<double> table;
    std::size_t safe_product = 0;  // How many likelihoods multiply without underflow; 0 if none.
    double log_likelihood = 0;
  };
  template <std::size_t Width>
  class Pass;

  std::size_t prior_row() const { return 2 * width_ * votes_.workers() * votes_.classes(); }
  std::size_t row_of(std::size_t worker, std::size_t given) const {
    return ((worker * votes_.classes()) + given) * 2 * width_;
  }
  // Sets a row's likelihoods and clears its counts. Returns the least likelihood, at most 0.5.
  double load_row(double* row, const double* chances, std::size_t stride) const;
  void gather_row(std::size_t row, double* out, std::size_t stride) const;
  void load(const ConfusionModel& model, Lane& lane) const;
  void run_lane(std::size_t index, Posterior* posterior);
  double total_log_likelihood() const;
  // Without a model, an item's probabilities are its vote shares.
  double sweep(const ConfusionModel* model, ConfusionModel* counts, Posterior* posterior);
  void gather(ConfusionModel& counts);

  Votes votes_;
  LoneVotes lone_votes_;
  Runtime& runtime_;
  std::size_t width_;  // Classes, padded to whole vectors.
  std::vector<Lane> lanes_;
  ItemParts parts_;
};

}  // namespace crowd
