#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace crowd {

// A share of trials that come in clusters, such as the words of a text. Its 95% interval is
// Wilson's, on as many independent trials as would vary as much as the clusters do (Kish 1965).
class ClusteredShare {
 public:
  void add(double hits, double trials) {
    if (trials <= 0) return;
    ++clusters_;
    hits_ += hits;
    trials_ += trials;
    hit_squares_ += hits * hits;
    products_ += hits * trials;
    trial_squares_ += trials * trials;
  }

  bool empty() const { return clusters_ == 0; }
  std::uint32_t clusters() const { return clusters_; }
  double hits() const { return hits_; }
  double trials() const { return trials_; }

  // These need a cluster.
  double value() const { return hits_ / trials_; }
  double low() const { return std::clamp(bound(-1), 0.0, value()); }
  double high() const { return std::max(std::min(bound(1), 1.0), value()); }

 private:
  // One more cluster, whose trials all fall alike, is imagined, so that a few do not look sure.
  double independent_trials() const {
    const double share = value();
    const double binomial = trials_ * share * (1 - share);
    const double seen = hit_squares_ - (2 * share * products_) + (share * share * trial_squares_);
    const double effect = binomial > 1e-9 ? std::max(1.0, seen / binomial) : 1;
    return trials_ * (clusters_ + 1) / ((clusters_ * effect) + (trial_squares_ / trials_));
  }

  double bound(double side) const {
    constexpr double kReach = 1.959964;
    const double share = value();
    const double pull = kReach * kReach / independent_trials();
    const double margin = std::sqrt(std::max(0.0, pull * ((share * (1 - share)) + (pull / 4))));
    return (share + (pull / 2) + (side * margin)) / (1 + pull);
  }

  std::uint32_t clusters_ = 0;
  double hits_ = 0;
  double trials_ = 0;
  double hit_squares_ = 0;
  double products_ = 0;
  double trial_squares_ = 0;
};

}  // namespace crowd
