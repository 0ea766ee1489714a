#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "core/engine/large_arrays.h"
#include "core/engine/runtime.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/methods/moments/moment_discrepancy.h"
#include "core/math/probability.h"

namespace crowd {

// What MLMM minimises: lambda times the moment discrepancy, less the objective of EM under the
// settings' smoothing and history. The variables are the logits of the class prior, and then of
// each confusion row.
class MlmmObjective {
 public:
  MlmmObjective(const Votes& votes, const EmSettings& settings, Runtime& runtime)
      : settings_(settings),
        runtime_(runtime),
        classes_(votes.classes()),
        rows_(1 + (votes.workers() * classes_)),
        expectation_(votes, LoneVotes::counted, runtime),
        moments_(votes, runtime) {
    model_.prior.resize(classes_);
    assign_zeros(model_.confusion, (rows_ - 1) * classes_, runtime);
  }

  std::vector<double> logits_of(const ConfusionModel& model) const {
    std::vector<double> logits;
    assign_zeros(logits, rows_ * classes_, runtime_);
    for_each_row([&](std::size_t row) {
      std::ranges::transform(row_of(model, row), &logits[row * classes_], floored_log);
      return 0.0;
    });
    return logits;
  }

  // Lasts until the next call of this or of evaluate().
  const ConfusionModel& model_at(std::span<const double> logits) {
    for_each_row([&](std::size_t row) {
      std::copy_n(&logits[row * classes_], classes_, row_of(model_, row).begin());
      return softmax(row_of(model_, row));
    });
    return model_;
  }

  // A guess at the diagonal of the inverse Hessian near `model`.
  std::vector<float> scale(const ConfusionModel& model, double lambda) {
    expectation_.run(model, &counts_, nullptr);
    std::vector<float> scale;
    assign_zeros(scale, rows_ * classes_, runtime_);
    for_each_row([&](std::size_t row) {
      for (std::size_t k = 0; k < classes_; ++k) {
        const double count = row_of(counts_, row)[k] + pseudo_count(row, k) + 0.1;
        scale[(row * classes_) + k] = static_cast<float>(1 / (count * (1 + lambda)));
      }
      return 0.0;
    });
    return scale;
  }

  double evaluate(std::span<const double> logits, double lambda, std::span<double> gradient) {
    const double likelihood = expectation_.run(model_at(logits), &counts_, nullptr);
    const double penalty = lambda > 0 ? lambda * moments_.evaluate(model_, &moment_slopes_) : 0;
    const double log_prior = for_each_row([&](std::size_t row) {
      const auto chances = row_of(model_, row);
      const auto slopes = gradient.subspan(row * classes_, classes_);
      double row_prior = 0;
      double total = 0;
      // First in the logarithms of the probabilities, then through the softmax.
      for (std::size_t k = 0; k < classes_; ++k) {
        row_prior += pseudo_count(row, k) * floored_log(chances[k]);
        slopes[k] = -row_of(counts_, row)[k] - pseudo_count(row, k);
        if (lambda > 0) slopes[k] += lambda * chances[k] * row_of(moment_slopes_, row)[k];
        total += slopes[k];
      }
      for (std::size_t k = 0; k < classes_; ++k) slopes[k] -= chances[k] * total;
      return row_prior;
    });
    return penalty - likelihood - log_prior;
  }

  double discrepancy(const ConfusionModel& model) { return moments_.evaluate(model, nullptr); }

 private:
  // Row 0 is the prior.
  template <class Model>
  auto row_of(Model& model, std::size_t row) const -> decltype(std::span(model.prior)) {
    return row == 0 ? std::span(model.prior)
                    : std::span(model.confusion).subspan((row - 1) * classes_, classes_);
  }
  double pseudo_count(std::size_t row, std::size_t k) const {
    const bool recorded = row > 0 && !settings_.history.empty();
    return settings_.smoothing + (recorded ? settings_.history[((row - 1) * classes_) + k] : 0);
  }

  // Adds up task(row) in a fixed order.
  template <class Task>
  double for_each_row(const Task& task) const {
    const std::size_t chunk = 1 + ((1 << 16) / classes_);
    std::vector<double> sums((rows_ + chunk - 1) / chunk);
    runtime_.parallel_chunks(rows_, chunk, [&](std::size_t begin, std::size_t end) {
      double sum = 0;
      for (std::size_t row = begin; row < end; ++row) sum += task(row);
      sums[begin / chunk] = sum;
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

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
