#include "core/kinds/classes/methods/margin/label_counts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/engine/large_arrays.h"
#include "core/math/probability.h"

namespace crowd {

LabelCounts::LabelCounts(const Problem& problem, Runtime& runtime)
    : classes_(problem.votes.classes()),
      smoothing_(problem.options.real("smoothing")),
      learns_prior_(problem.options.text("class_prior") == "learned"),
      history_(problem.history),
      counts_{std::vector<double>(classes_), {}},
      totals_(problem.votes.workers() * classes_),
      is_stale_(totals_.size()) {
  assign_zeros(counts_.confusion, is_stale_.size() * classes_, runtime);
  add_scaled(history_, 1, counts_.confusion);
  refresh_rows(runtime);
}

void LabelCounts::refresh_rows(Runtime& runtime) {
  for (std::size_t index = 0; index < totals_.size(); ++index) {
    totals_[index] = std::accumulate(row(index).begin(), row(index).end(), 0.0);
    runtime.poll(classes_);
  }
  std::ranges::fill(is_stale_, 1);
  stale_rows_.resize(is_stale_.size());
  std::iota(stale_rows_.begin(), stale_rows_.end(), 0);
}

void LabelCounts::count(std::span<const Vote> votes, ClassId label, double amount) {
  counts_.prior[label] += amount;
  for (const auto [worker, given] : votes) {
    const std::size_t index = (worker * classes_) + label;
    double& cell = counts_.confusion[(index * classes_) + given];
    cell = std::max(0.0, cell + amount);  // A fractional history may leave rounding behind.
    totals_[index] += amount;
    if (is_stale_[index] != 0) continue;
    is_stale_[index] = 1;
    stale_rows_.push_back(index);
  }
}

void LabelCounts::add(const Votes& votes, std::span<const ClassId> labels, Runtime& runtime) {
  // With more votes than cells, it is cheaper to total every row afterwards than to track them.
  const bool many = votes.size() > counts_.confusion.size();
  for (ItemId item = 0; item < votes.items(); ++item) {
    const ClassId label = labels[item];
    runtime.poll(votes.on(item).size());
    if (label == kNoClass) continue;
    if (!many) {
      count(votes.on(item), label, 1);
      continue;
    }
    ++counts_.prior[label];
    for (const auto [worker, given] : votes.on(item)) {
      ++counts_.confusion[(((worker * classes_) + label) * classes_) + given];
    }
  }
  if (many) refresh_rows(runtime);
}

void LabelCounts::move(const Votes& votes, std::span<const ClassId> from,
                       std::span<const ClassId> to, Runtime& runtime) {
  for (ItemId item = 0; item < votes.items(); ++item) {
    if (from[item] == to[item]) continue;
    count(votes.on(item), from[item], -1);
    count(votes.on(item), to[item], 1);
    runtime.poll(votes.on(item).size());
  }
}

void LabelCounts::recount(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  counts_ = {};
  counts_ = expected_counts(votes, posterior, runtime);
  add_scaled(history_, 1, counts_.confusion);
  refresh_rows(runtime);
}

void LabelCounts::estimate_row(std::span<const double> counts, std::span<double> out) const {
  std::ranges::transform(counts, out.begin(), [&](double count) { return count + smoothing_; });
  normalise(out);
}

std::vector<double> LabelCounts::estimate_prior() const {
  std::vector prior(classes_, 1 / static_cast<double>(classes_));
  if (learns_prior_) estimate_row(counts_.prior, prior);
  return prior;
}

void LabelCounts::update(JointModel& model, Runtime& runtime) {
  std::vector<double> probabilities = estimate_prior();
  model.set_prior(probabilities);
  for (const std::size_t index : stale_rows_) {
    estimate_row(row(index), probabilities);
    model.set_row(index, probabilities);
    is_stale_[index] = 0;
    runtime.poll(classes_);
  }
  stale_rows_.clear();
}

ConfusionModel LabelCounts::estimate(Runtime& runtime) const {
  ConfusionModel model;
  add_estimate(1, model, runtime);
  return model;
}

void LabelCounts::add_estimate(double share, ConfusionModel& mean, Runtime& runtime) const {
  mean.prior.resize(classes_);
  if (mean.confusion.empty()) assign_zeros(mean.confusion, counts_.confusion.size(), runtime);
  std::vector<double> probabilities = estimate_prior();
  add_scaled(probabilities, share, mean.prior);
  for (std::size_t index = 0; index < totals_.size(); ++index) {
    estimate_row(row(index), probabilities);
    add_scaled(probabilities, share, std::span(mean.confusion).subspan(index * classes_));
    runtime.poll(classes_);
  }
}

double LabelCounts::log_loss(Runtime& runtime) const {
  std::vector<double> probabilities(classes_);
  double total = 0;
  const auto add_row = [&](std::span<const double> counts) {
    estimate_row(counts, probabilities);
    for (std::size_t k = 0; k < classes_; ++k) {
      if (probabilities[k] > 0) total -= (counts[k] + smoothing_) * std::log(probabilities[k]);
    }
    runtime.poll(classes_);
  };
  if (learns_prior_) add_row(counts_.prior);
  for (std::size_t index = 0; index < is_stale_.size(); ++index) add_row(row(index));
  return total;
}

}  // namespace crowd
