#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "core/kinds/classes/model/votes.h"
#include "core/math/probability.h"
#include "core/port/memory.h"
#include "core/port/simd.h"

namespace crowd {

// Each class has this many kinds of item. They start as the hard, the middling and the easy ones.
constexpr std::size_t kSubtypes = 3;

// Every worker's record on every kind of item. A row has a cell for each kind, at
// [subtype * width + class], and a worker has a row for each label, then one of their sums.
// P(label | kind) is the quotient of the two, so an item can be taken out of the record as it is
// judged.
struct SubtypeTable {
  SubtypeTable(std::size_t workers, std::size_t class_count)
      : classes(class_count),
        width(padded_to_4(classes)),
        prior(kinds()),
        rows(workers * (classes + 1) * kinds(), 1.0),
        weights(workers),
        odds(workers, 1.0) {}

  std::size_t kinds() const { return kSubtypes * width; }
  std::size_t cell(std::size_t subtype, std::size_t truth) const { return subtype * width + truth; }
  std::size_t row(std::size_t worker, std::size_t label) const {
    return ((worker * (classes + 1)) + label) * kinds();
  }
  std::size_t sums(std::size_t worker) const { return row(worker, classes); }

  void set_weight(std::size_t worker, double weight) {
    weights[worker] = std::clamp(weight, -kMostWeight, kMostWeight);
    odds[worker] = std::exp(weights[worker]);
  }

  static constexpr double kMostWeight = 15;

  std::size_t classes;
  std::size_t width;           // Classes, padded to whole vectors.
  std::vector<double> prior;   // One row, 0 in the padding.
  AlignedVector<double> rows;  // 1 in the padding.
  std::vector<double> weights;
  std::vector<double> odds;  // exp(weight)
};

// Works out one item at a time. Width is the table's, or 0 for any.
template <std::size_t Width = 0>
class SubtypeReader {
 public:
  explicit SubtypeReader(const SubtypeTable& table) : table_(table) {}

  std::size_t width() const { return Width != 0 ? Width : table_.width; }
  std::size_t kinds() const { return kSubtypes * width(); }

  // Writes the joint probability of the votes and each kind, up to a factor. `own` is what the item
  // itself has added to each of its workers' rows.
  CROWD_KERNEL void by_records(std::span<const Vote> votes, const double* own,
                               double* joint) const {
    if (votes.size() <= kSafeVotes) {
      multiply(votes, own, table_.prior.data(), joint);
    } else {
      add_logs(votes, own, joint);
    }
  }

  // Writes the softmax of the summed weights, with 0 in the padding.
  void by_weights(std::span<const Vote> votes, double* chances) const {
    const std::span classes(chances, table_.classes);
    const bool safe = votes.size() <= kSafeVotes;
    for (std::size_t k = 0; k < width(); ++k) chances[k] = safe && k < classes.size() ? 1 : 0;
    if (safe) {
      for (const auto [worker, label] : votes) chances[label] *= table_.odds[worker];
      scale_to_one(chances);
    } else {
      for (const auto [worker, label] : votes) chances[label] += table_.weights[worker];
      softmax(classes);
      for (double& chance : classes) chance = std::max(chance, 1e-100);
    }
  }

  void sum_subtypes(const double* joint, double* classes) const {
    for (std::size_t k = 0; k < width(); ++k) {
      classes[k] = joint[k] + joint[width() + k] + joint[(2 * width()) + k];
    }
  }

  void scale_to_one(double* classes) const {
    F64x4 sums = as_f64x4(classes)[0];
    for (std::size_t q = 1; q < width() / 4; ++q) sums += as_f64x4(classes)[q];
    const double inverse = 1 / ((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (std::size_t q = 0; q < width() / 4; ++q) as_f64x4(classes)[q] *= inverse;
  }

  static constexpr std::size_t kMostWidth = 32;
  static constexpr std::size_t kRoom = Width != 0 ? Width : kMostWidth;
  using Classes = std::array<double, kRoom>;
  using Kinds = std::array<double, kSubtypes * kRoom>;

 private:
  // So many counts multiply without leaving the normal numbers.
  static constexpr std::size_t kSafeVotes = 12;

  void multiply(std::span<const Vote> votes, const double* own, const double* start,
                double* out) const {
    const double* const rows = table_.rows.data();
    const std::size_t per_worker = table_.classes + 1;
    // Three subtypes of four classes at a time stay in registers.
    for (std::size_t at = 0; at < kinds() / 4; at += kSubtypes) {
      F64x4 above[kSubtypes];
      F64x4 below[kSubtypes];
      for (std::size_t q = 0; q < kSubtypes; ++q) {
        above[q] = as_f64x4(start)[at + q];
        below[q] = F64x4{1, 1, 1, 1};
      }
      for (const auto [worker, label] : votes) {
        const F64x4* const row = as_f64x4(rows + (((worker * per_worker) + label) * kinds())) + at;
        const F64x4* const sums = as_f64x4(rows + (((worker + 1) * per_worker - 1) * kinds())) + at;
        for (std::size_t q = 0; q < kSubtypes; ++q) {
          above[q] *= row[q] - as_f64x4(own)[at + q];
          below[q] *= sums[q] - as_f64x4(own)[at + q];
        }
      }
      for (std::size_t q = 0; q < kSubtypes; ++q) as_f64x4(out)[at + q] = above[q] / below[q];
    }
  }

  __attribute__((noinline)) void add_logs(std::span<const Vote> votes, const double* own,
                                          double* joint) const {
    Kinds ones;
    Kinds product;
    ones.fill(1);
    std::fill_n(joint, kinds(), 0.0);
    for (const double* start = table_.prior.data(); !votes.empty(); start = ones.data()) {
      const auto run = votes.first(std::min(votes.size(), kSafeVotes));
      multiply(run, own, start, product.data());
      for (std::size_t kind = 0; kind < kinds(); ++kind) {
        joint[kind] += table_.prior[kind] > 0 ? std::log(product[kind]) : -HUGE_VAL;
      }
      votes = votes.subspan(run.size());
    }
    const double top = *std::max_element(joint, joint + kinds());
    for (std::size_t kind = 0; kind < kinds(); ++kind) {
      joint[kind] = table_.prior[kind] > 0 ? std::exp(std::max(joint[kind] - top, -400.0)) : 0;
    }
  }

  const SubtypeTable& table_;
};

}  // namespace crowd
