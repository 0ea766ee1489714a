#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/methods/dawid_skene/em.h"
#include "core/kinds/classes/methods/moments/moment_discrepancy.h"

namespace crowd {

// What MLMM minimises: lambda times the moment discrepancy, less the objective of EM under the
// settings' smoothing and history. The variables are the logits of the class prior, and then of
// each confusion row.
class MlmmObjective {
 public:
  MlmmObjective(const Votes& votes, const EmSettings& settings, Runtime& runtime);

  std::vector<double> logits_of(const ConfusionModel& model) const;
  // Lasts until the next call of this or of evaluate().
  const ConfusionModel& model_at(std::span<const double> logits);

  // A guess at the diagonal of the inverse Hessian near `model`.
  std::vector<float> scale(const ConfusionModel& model, double lambda);
  double evaluate(std::span<const double> logits, double lambda, std::span<double> gradient);
  double discrepancy(const ConfusionModel& model) { return moments_.evaluate(model, nullptr); }

 private:
  // Row 0 is the prior.
  template <class Model>
  auto row_of(Model& model, std::size_t row) const {
    return row == 0 ? std::span(model.prior)
                    : std::span(model.confusion).subspan((row - 1) * classes_, classes_);
  }
  double pseudo_count(std::size_t row, std::size_t k) const;
  // Adds up task(row) in a fixed order.
  template <class Task>
  double for_each_row(const Task& task) const;

  EmSettings settings_;
  Runtime& runtime_;
  std::size_t classes_;
  std::size_t rows_;
  Expectation expectation_;
  MomentDiscrepancy moments_;
  ConfusionModel model_;
  ConfusionModel counts_;
  ConfusionModel moment_slopes_;
};

}  // namespace crowd
