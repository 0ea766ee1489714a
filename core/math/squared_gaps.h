#pragma once

namespace crowd {

// Weighted sums of squared gaps between positions, by West's running variance.
class SquaredGaps {
 public:
  void add(double position, double weight) {
    if (weight <= 0) return;
    const double gap = position - mean_;
    const double share = weight / (weight_ + weight);
    squares_ += weight_ * share * gap * gap;
    mean_ += share * gap;
    weight_ += weight;
  }

  double mean() const { return mean_; }
  double around_mean() const { return squares_; }
  // Over ordered pairs.
  double total() const { return 2 * weight_ * squares_; }
  double mean_from(double position) const {
    return ((position - mean_) * (position - mean_)) + (squares_ / weight_);
  }

 private:
  double weight_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace crowd
