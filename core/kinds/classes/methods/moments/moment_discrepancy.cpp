// Expanded, the squared distance of a set S is
//
//   1 - 2 sum_c w[c] prod_S mu_j[c, z_j] + sum_{c,b} w[c] w[b] prod_S (mu_j[c] . mu_j[b]).
//
// Each product has one factor per vote, so its sum over all sets of r votes is the r-th elementary
// symmetric polynomial of those factors, which one pass gives. No set is ever listed.

#include "core/kinds/classes/methods/moments/moment_discrepancy.h"

#include <algorithm>

#include "core/engine/large_arrays.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

namespace crowd {
namespace {

// For the four lists of factors at factors[place(vote)]: adds their weighted symmetric polynomials
// to `total`, and the derivative in each factor to slopes[place(vote)].
template <class Place>
void add_polynomials(std::span<const Vote> votes, const Place& place, const double* factors,
                     double* total, double* slopes) {
  const auto count = static_cast<double>(votes.size());
  const double pair_weight = count < 2 ? 0 : 2 / (count - 1);
  const double triple_weight = count < 3 ? 0 : 6 / ((count - 1) * (count - 2));
  F64x4 singles{};
  F64x4 pairs{};
  F64x4 triples{};
  for (const Vote& vote : votes) {
    const F64x4 factor = f64x4_at(factors + place(vote));
    triples += factor * pairs;
    pairs += factor * singles;
    singles += factor;
  }
  f64x4_at(total) += singles + (pair_weight * pairs) + (triple_weight * triples);
  for (const Vote& vote : votes) {
    const F64x4 factor = f64x4_at(factors + place(vote));
    const F64x4 others = singles - factor;
    f64x4_at(slopes + place(vote)) +=
        1 + (pair_weight * others) + (triple_weight * (pairs - (factor * others)));
  }
}

}  // namespace

MomentDiscrepancy::Layout::Layout(std::size_t classes)
    : pairs(padded_to_4(classes * (classes + 1) / 2)),
      column(padded_to_4(classes)),
      stride(pairs + (classes * column)) {}

// The sums are the workers' slopes, and then one more part: the totals for the pairs of classes and
// for the classes, and the constant.
MomentDiscrepancy::MomentDiscrepancy(Votes votes, Runtime& runtime)
    : votes_(std::move(votes)),
      runtime_(runtime),
      classes_(votes_.classes()),
      layout_(classes_),
      sweep_(votes_.starts(), (votes_.workers() + 1) * layout_.stride,
             layout_.pairs + layout_.column, runtime) {}

double MomentDiscrepancy::evaluate(const ConfusionModel& model, ConfusionModel* gradient) {
  const std::size_t cells = classes_ * classes_;
  const auto for_each_worker = [&](const auto& task) {
    runtime_.parallel_chunks(votes_.workers(), 1 + ((1 << 19) / (cells * classes_)),
                             [&](std::size_t begin, std::size_t end) {
                               for (std::size_t worker = begin; worker < end; ++worker)
                                 task(worker);
                             });
  };
  if (factors_.empty()) assign_zeros(factors_, votes_.workers() * layout_.stride, runtime_);
  for_each_worker([&](std::size_t worker) {
    load_worker(&model.confusion[worker * cells], &factors_[worker * layout_.stride]);
  });
  const auto sums = sweep_.run([&](ItemId begin, ItemId end, double* table) {
    run_vectorised([&] { visit(begin, end, table); });
  });

  const double* pair_total = &sums[factors_.size()];
  const double* const class_total = pair_total + layout_.pairs;
  std::vector<double> expected(classes_);  // The pairs' totals, times the prior.
  for (std::size_t c = 0; c < classes_; ++c) {
    for (std::size_t b = c; b < classes_; ++b, ++pair_total) {
      expected[c] += model.prior[b] * *pair_total;
      if (b != c) expected[b] += model.prior[c] * *pair_total;
    }
  }
  double value = class_total[layout_.column];
  for (std::size_t c = 0; c < classes_; ++c) {
    value += model.prior[c] * (expected[c] - (2 * class_total[c]));
  }
  if (gradient == nullptr) return value;

  gradient->prior.resize(classes_);
  for (std::size_t c = 0; c < classes_; ++c)
    gradient->prior[c] = 2 * (expected[c] - class_total[c]);
  assign_zeros(gradient->confusion, model.confusion.size(), runtime_);
  for_each_worker([&](std::size_t worker) {
    differentiate_worker(&model.confusion[worker * cells], model.prior,
                         &sums[worker * layout_.stride], &gradient->confusion[worker * cells]);
  });
  return value;
}

void MomentDiscrepancy::load_worker(const double* matrix, double* factors) const {
  double* const columns = factors + layout_.pairs;
  for (std::size_t c = 0; c < classes_; ++c) {
    const double* const row = matrix + (c * classes_);
    for (std::size_t b = c; b < classes_; ++b) {
      double overlap = 0;
      for (std::size_t k = 0; k < classes_; ++k) overlap += row[k] * matrix[(b * classes_) + k];
      *factors++ = overlap;
    }
    for (std::size_t k = 0; k < classes_; ++k) columns[(k * layout_.column) + c] = row[k];
  }
}

CROWD_KERNEL void MomentDiscrepancy::visit(ItemId begin, ItemId end, double* sums) const {
  const Layout layout = layout_;
  const auto pairs_of = [&](const Vote& vote) { return vote.worker * layout.stride; };
  const auto column_of = [&](const Vote& vote) {
    return pairs_of(vote) + (vote.label * layout.column);
  };
  const double* const factors = factors_.data();
  double* const totals = sums + factors_.size();
  for (ItemId item = begin; item < end; ++item) {
    const auto votes = votes_.on(item);
    std::size_t at = 0;
    for (; at < layout.pairs; at += 4) {
      add_polynomials(votes, pairs_of, factors + at, totals + at, sums + at);
      runtime_.poll(votes.size());
    }
    for (; at < layout.pairs + layout.column; at += 4) {
      add_polynomials(votes, column_of, factors + at, totals + at, sums + at);
      runtime_.poll(votes.size());
    }
    totals[at] += static_cast<double>(votes.size() * std::min<std::size_t>(votes.size(), 3));
  }
}

void MomentDiscrepancy::differentiate_worker(const double* matrix, std::span<const double> prior,
                                             const double* slopes, double* gradient) const {
  const double* const columns = slopes + layout_.pairs;
  const auto add_row = [&](std::size_t to, double weight, std::size_t from) {
    for (std::size_t k = 0; k < classes_; ++k) {
      gradient[(to * classes_) + k] += weight * matrix[(from * classes_) + k];
    }
  };
  for (std::size_t c = 0; c < classes_; ++c) {
    for (std::size_t b = c; b < classes_; ++b) {
      const double weight = 2 * prior[c] * prior[b] * *slopes++;
      add_row(c, weight, b);
      if (b != c) add_row(b, weight, c);
    }
    for (std::size_t k = 0; k < classes_; ++k) {
      gradient[(c * classes_) + k] -= 2 * prior[c] * columns[(k * layout_.column) + c];
    }
  }
}

double MomentDiscrepancy::bytes(const Shape& shape) {
  const Layout layout(static_cast<std::size_t>(shape.classes));
  const double cells = (shape.workers + 1) * static_cast<double>(layout.stride);
  return (8 * cells) +
         ItemSweep::bytes(shape.votes, cells, static_cast<double>(layout.pairs + layout.column));
}

}  // namespace crowd
