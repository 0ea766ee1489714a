#pragma once

#include <span>
#include <vector>

#include "core/model/confusion.h"
#include "core/model/estimator.h"
#include "core/model/margin/class_scores.h"
#include "core/model/margin/settings.h"

namespace crowd {

// CrowdSVM's model, which joins confusion matrices and weights. A class's score on an item is
//   log P(class) + sum over votes of log P(given | class) - hinge loss of the class's lead.
class JointModel {
 public:
  // The weights start at 0; every row and the prior must be set before use.
  JointModel(const Votes& votes, Hinge hinge);
  static JointModel read(const Parameters& parameters, const Votes& votes, Runtime& runtime);

  Hinge hinge() const { return hinge_; }
  std::span<double> weights() { return weights_; }
  std::span<const double> weights() const { return weights_; }
  void set_prior(std::span<const double> probabilities);
  // P(given | true) for row = worker * classes + true.
  void set_row(std::size_t row, std::span<const double> probabilities);

  // Scores one item at a time. Each thread needs its own.
  class Scorer {
   public:
    explicit Scorer(const JointModel& model)
        : model_(model), weighted_(model.classes_), scores_(model.classes_) {}

    // One score per class, valid until the next call.
    std::span<double> operator()(std::span<const Vote> votes) {
      const std::size_t classes = model_.classes_;
      weighted_.tally(votes, model_.weights_);
      for (ClassId k = 0; k < classes; ++k) {
        scores_[k] = model_.log_prior_[k] - model_.hinge_.loss(weighted_.lead(k));
      }
      for (const auto [worker, label] : votes) {
        const double* const logs = &model_.logs_[((worker * classes) + label) * classes];
        for (ClassId k = 0; k < classes; ++k) scores_[k] += logs[k];
      }
      return scores_;
    }
    const ClassScores& weighted_vote() const { return weighted_; }

   private:
    const JointModel& model_;
    ClassScores weighted_;
    std::vector<double> scores_;
  };

  // Gives every unpinned item its best class; a label stays on a tie. Returns how many changed.
  std::size_t relabel(const Votes& votes, std::span<ClassId> labels, Runtime& runtime) const;
  // The softmax of the scores, with gold pinned.
  Posterior posterior(const Votes& votes, Runtime& runtime) const;

 private:
  std::uint32_t classes_;
  Hinge hinge_;
  std::vector<double> weights_;
  std::vector<double> log_prior_;
  std::vector<double> logs_;  // At [(worker * classes + given) * classes + true].
};

// Turns scores into odds against the best class, and returns their sum.
inline double exponentiate(std::span<double> scores) {
  double top = scores[0];
  for (const double score : scores) top = std::max(top, score);
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - top);
  return total;
}

inline void add_scaled(std::span<const double> values, double scale, std::span<double> sums) {
  for (std::size_t at = 0; at < values.size(); ++at) sums[at] += scale * values[at];
}

Parameters joint_parameters(ConfusionModel confusion, std::span<const double> weights, Hinge hinge);

// An Estimator's `predict` and `evidence` for such parameters.
Posterior predict_joint(const Votes& votes, const Parameters& parameters, const Options& options,
                        Context& context);
void joint_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                    std::span<double> out);

}  // namespace crowd
