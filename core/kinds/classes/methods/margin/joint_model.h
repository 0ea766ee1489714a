#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/methods/margin/class_scores.h"
#include "core/kinds/classes/methods/margin/settings.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// CrowdSVM's model, which joins confusion matrices and weights. A class's score on an item is
//   log P(class) + sum over votes of log P(given | class) - hinge loss of the class's lead.
class JointModel {
 public:
  // The weights start at 0; every row and the prior must be set before use.
  JointModel(const Votes& votes, Hinge hinge, Runtime& runtime);
  static JointModel read(const Parameters& parameters, const Votes& votes, Runtime& runtime);

  Hinge hinge() const { return hinge_; }
  std::span<double> weights() { return weights_; }
  std::span<const double> weights() const { return weights_; }
  void set_prior(std::span<const double> probabilities);
  // P(given | true) for row = worker * classes + true.
  void set_row(std::size_t row, std::span<const double> probabilities);

  // Gives every unpinned item its best class; a label stays on a tie. Returns how many changed.
  std::size_t relabel(const Votes& votes, std::span<ClassId> labels, Runtime& runtime) const;
  // The softmax of the scores, with gold pinned.
  Posterior posterior(const Votes& votes, Runtime& runtime) const;
  // Draws every unpinned item's label from that softmax, and adds `share` of it to `mean`.
  void draw_labels(const Votes& votes, std::uint64_t seed, std::span<ClassId> labels, double share,
                   Posterior& mean, Runtime& runtime) const;

 private:
  template <class Visit>
  void score_items(const Votes& votes, ItemId begin, ItemId end, const Visit& visit) const;

  std::uint32_t classes_;
  std::size_t width_;  // The classes, padded.
  Hinge hinge_;
  std::vector<double> weights_;
  std::vector<double> log_prior_;
  std::vector<double> logs_;  // At [(worker * classes + given) * width + true].
};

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
