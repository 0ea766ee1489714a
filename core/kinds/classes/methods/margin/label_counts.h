#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/methods/margin/joint_model.h"

namespace crowd {

// The bytes of a LabelCounts, a JointModel, the estimated matrices and a posterior.
inline double joint_memory(const Shape& shape) {
  return shape.posterior_bytes() + (3 * shape.confusion_bytes()) +
         (48 * shape.workers * shape.classes) + (16 * shape.items);
}

// How often each worker gave each class to the items of each label, on top of their history. A
// changed label costs only that item's votes to recount.
class LabelCounts {
 public:
  // From the problem's history and its options smoothing and class_prior.
  LabelCounts(const Problem& problem, Runtime& runtime);

  // Leaves out the items whose label is kNoClass.
  void add(const Votes& votes, std::span<const ClassId> labels, Runtime& runtime);
  void move(const Votes& votes, std::span<const ClassId> from, std::span<const ClassId> to,
            Runtime& runtime);
  // Forgets all but the history, and counts each item by its probabilities.
  void recount(const Votes& votes, const Posterior& posterior, Runtime& runtime);

  // Brings the model's prior, and the rows that have changed since the last call, up to date.
  void update(JointModel& model, Runtime& runtime);
  // The posterior mean of the prior and the matrices.
  ConfusionModel estimate(Runtime& runtime) const;
  // Adds `share` of that estimate to `mean`, which may start empty.
  void add_estimate(double share, ConfusionModel& mean, Runtime& runtime) const;
  // The negative log of the probability of the counts and the smoothing under that estimate.
  double log_loss(Runtime& runtime) const;

  // For index = worker * classes + true: the count of each given class, and their sum.
  std::span<const double> row(std::size_t index) const {
    return std::span(counts_.confusion).subspan(index * classes_, classes_);
  }
  double total(std::size_t index) const { return totals_[index]; }
  std::span<const double> by_class() const { return counts_.prior; }
  double smoothing() const { return smoothing_; }
  bool learns_prior() const { return learns_prior_; }

 private:
  void count(std::span<const Vote> votes, ClassId label, double amount);
  void refresh_rows(Runtime& runtime);

  void estimate_row(std::span<const double> counts, std::span<double> out) const;
  std::vector<double> estimate_prior() const;

  std::size_t classes_;
  double smoothing_;
  bool learns_prior_;
  std::span<const double> history_;
  ConfusionModel counts_;
  std::vector<double> totals_;
  std::vector<std::uint8_t> is_stale_;
  std::vector<std::size_t> stale_rows_;
};

}  // namespace crowd
