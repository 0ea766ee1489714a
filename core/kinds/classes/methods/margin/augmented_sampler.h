#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/kinds/classes/methods/margin/class_scores.h"
#include "core/kinds/classes/methods/margin/settings.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// A Gibbs step for the weights w, whose density given the labels is proportional to
//
//   Normal(w; 0, prior_variance) * exp(-sum_i hinge loss of item i).
//
// One inverse Gaussian draw per item makes w normal (Polson and Scott 2011). That normal is drawn
// by solving a perturbed linear system with conjugate gradients, so its workers x workers precision
// matrix is never formed. Each item's rival class is frozen during the step, although it depends on
// w, so the step is exact for two classes only.
class AugmentedSampler {
 public:
  AugmentedSampler(Votes votes, const MarginSettings& settings, Runtime& runtime)
      : votes_(std::move(votes)),
        settings_(settings),
        runtime_(runtime),
        // A lane must have enough votes to pay for its own sums, and for a thread.
        lanes_(lane_count(votes_.starts().back(), std::max(65536.0, 8.0 * votes_.workers()))),
        parts_(votes_.starts(), lanes_.size()),
        signed_(2 * std::size_t{votes_.workers()}) {}

  static double memory(const Shape& shape) {
    return (16 * shape.votes) + (32 * shape.items) + (96 * shape.workers);
  }

  void draw(std::span<const ClassId> labels, std::span<double> weights, Random& random) {
    const std::uint64_t seed = random();
    runtime_.parallel_for(lanes_.size(), [&](std::size_t index) {
      with_class_scores(votes_.classes(), [&](auto& scores) {
        augment(index, labels, weights, Random(seed, index), scores);
      });
    });
    const double precision = 1 / settings_.prior_variance;
    std::vector<double> residual(weights.size());
    std::vector<double> diagonal(weights.size(), precision);
    for (std::size_t worker = 0; worker < weights.size(); ++worker) {
      residual[worker] = (std::sqrt(precision) * random.normal()) - (precision * weights[worker]);
      for (const Lane& lane : lanes_) {
        diagonal[worker] += lane.diagonal[2 * worker] + lane.diagonal[(2 * worker) + 1];
      }
    }
    add_sums(residual);
    solve(std::move(residual), diagonal, weights);
  }

 private:
  static constexpr int kMostSteps = 1000;
  // The solve stops when the mean squared error of a weight is about this share of its variance.
  static constexpr double kSquaredError = 1e-2;

  // With mean 1 / rate and shape 1, by Michael, Schucany and Haas (1976), in a form that is stable
  // for a large mean.
  static double inverse_gaussian(double rate, Random& random) {
    const double normal = random.normal();
    const double half = normal * normal / 2;
    const double reciprocal = rate + half + std::sqrt(half * ((2 * rate) + half));
    const std::array numerators = {1.0, reciprocal};
    const std::array denominators = {reciprocal, rate * rate};
    const auto root = static_cast<std::size_t>(random.uniform() * (rate + reciprocal) > reciprocal);
    return numerators[root] / denominators[root];
  }

  // An item adds curvature * g g' to the precision, where g is +1 for each vote for its label and
  // -1 for each vote for its rival. An entry of g is stored as 2 * worker, plus 1 if it is
  // negative.
  struct Term {
    double curvature;
    std::size_t length;
  };
  struct Terms {
    std::vector<Term> terms;
    std::vector<std::uint32_t> entries;
  };
  // The terms and sums of one part of the items.
  struct Lane {
    // Short terms are grouped by length, which makes the loops over them predictable.
    std::array<Terms, 12> by_length;
    std::vector<double> sums;      // Per entry.
    std::vector<double> diagonal;  // Per entry.
  };

  // Draws the lane's terms, and sums their share of the perturbed system's residual at `weights`.
  template <class Scores>
  CROWD_KERNEL void augment(std::size_t index, std::span<const ClassId> labels,
                            std::span<const double> weights, Random random, Scores& scores) {
    Lane& lane = lanes_[index];
    lane.sums.assign(signed_.size(), 0.0);
    lane.diagonal.assign(signed_.size(), 0.0);
    for (Terms& group : lane.by_length) {
      group.terms.clear();
      group.entries.clear();
    }
    // The formulas are for the loss 2 c max(0, margin - lead).
    const double c = settings_.hinge.c / 2;
    struct Draw {
      ClassId rival;
      double shortfall;
      double curvature;
      double force;
    };
    std::array<Draw, 64> draws{};
    std::vector<std::uint32_t> entries;
    // Short loops over a block overlap their items far better than one long one.
    for (ItemId first = parts_.begin(index); first < parts_.end(index); first += draws.size()) {
      const auto block =
          std::span(draws).first(std::min<std::size_t>(draws.size(), parts_.end(index) - first));
      for (ItemId item = first; Draw& draw : block) {
        scores.tally(votes_.on(item), weights);
        draw.rival = scores.best(labels[item]);
        draw.shortfall = settings_.hinge.margin - scores.lead(labels[item]);
        ++item;
      }
      for (Draw& draw : block) {
        draw.curvature =
            c * c * inverse_gaussian(std::max(c * std::abs(draw.shortfall), 1e-8), random);
      }
      for (Draw& draw : block) {
        draw.force =
            c + (draw.curvature * draw.shortfall) + (std::sqrt(draw.curvature) * random.normal());
      }
      for (ItemId item = first; const Draw& draw : block) {
        const auto votes = votes_.on(item);
        const ClassId label = labels[item++];
        if (entries.size() < votes.size()) entries.resize(votes.size());
        std::size_t length = 0;
        for (const auto [worker, given] : votes) {
          const auto negative = static_cast<std::uint32_t>(given == draw.rival);
          entries[length] = (2 * worker) + negative;
          length += negative | static_cast<std::uint32_t>(given == label);
        }
        Terms& group = lane.by_length[std::min(length, lane.by_length.size() - 1)];
        group.terms.push_back({draw.curvature, length});
        for (const std::uint32_t entry : std::span(entries).first(length)) {
          group.entries.push_back(entry);
          lane.sums[entry] += draw.force;
          lane.diagonal[entry] += draw.curvature;
        }
        runtime_.poll(votes.size());
      }
    }
  }

  // product = the precision matrix times `vector`.
  void multiply(std::span<const double> vector, std::span<double> product) {
    for (std::size_t worker = 0; worker < vector.size(); ++worker) {
      signed_[2 * worker] = vector[worker];
      signed_[(2 * worker) + 1] = -vector[worker];
      product[worker] = vector[worker] / settings_.prior_variance;
    }
    runtime_.parallel_for(lanes_.size(), [&](std::size_t index) {
      Lane& lane = lanes_[index];
      std::ranges::fill(lane.sums, 0.0);
      double* const sums = lane.sums.data();
      const double* const values = signed_.data();
      for (const Terms& group : lane.by_length) {
        const std::uint32_t* entries = group.entries.data();
        for (const auto [curvature, length] : group.terms) {
          double projection = 0;
          for (std::size_t at = 0; at < length; ++at) projection += values[entries[at]];
          projection *= curvature;
          for (std::size_t at = 0; at < length; ++at) sums[entries[at]] += projection;
          entries += length;
          runtime_.poll(length);
        }
      }
    });
    add_sums(product);
  }

  void add_sums(std::span<double> total) const {
    for (const Lane& lane : lanes_) {
      for (std::size_t worker = 0; worker < total.size(); ++worker) {
        total[worker] += lane.sums[2 * worker] - lane.sums[(2 * worker) + 1];
      }
    }
  }

  // Conjugate gradients from `weights`, preconditioned by the diagonal.
  void solve(std::vector<double> residual, std::span<const double> diagonal,
             std::span<double> weights) {
    const std::size_t workers = weights.size();
    std::vector<double> direction(workers);
    std::vector<double> product(workers);
    double previous = HUGE_VAL;
    for (int step = 0; step < kMostSteps; ++step) {
      double size = 0;
      for (std::size_t j = 0; j < workers; ++j) size += residual[j] * residual[j] / diagonal[j];
      if (size <= kSquaredError * static_cast<double>(workers)) return;
      const double momentum = size / std::exchange(previous, size);
      for (std::size_t j = 0; j < workers; ++j) {
        direction[j] = (residual[j] / diagonal[j]) + (momentum * direction[j]);
      }
      multiply(direction, product);
      const double curvature =
          std::inner_product(direction.begin(), direction.end(), product.begin(), 0.0);
      if (curvature <= 0) return;  // Only by rounding.
      for (std::size_t j = 0; j < workers; ++j) {
        weights[j] += size / curvature * direction[j];
        residual[j] -= size / curvature * product[j];
      }
    }
  }

  Votes votes_;
  MarginSettings settings_;
  Runtime& runtime_;
  std::vector<Lane> lanes_;
  ItemParts parts_;
  std::vector<double> signed_;  // The vector being multiplied, per entry.
};

}  // namespace crowd
