#pragma once

#include <cstddef>
#include <vector>

namespace crowd {

// How a worker's or an item's parameters in minimax entropy make up its scores, one at
// [true * classes + given]. Nominal parameters are the scores themselves. Ordinal ones are four for
// each threshold t = 1 ... classes - 1, at [4 * (t - 1) + 2 * (true >= t) + (given >= t)], and a
// score is the sum of the one from each threshold. Each thread needs its own.
class ScoreMatrix {
 public:
  ScoreMatrix(std::size_t classes, bool ordinal)
      : classes_(classes), ordinal_(ordinal), running_(ordinal ? 4 * classes : 0) {}

  template <class Number>
  static Number parameters(Number classes, bool ordinal) {
    return ordinal ? 4 * (classes - 1) : classes * classes;
  }

  void expand(const double* parameters, double* scores);
  // The transpose of expand(): turns a gradient in the scores into one in the parameters.
  void collapse(const double* by_score, double* by_parameter);

 private:
  std::size_t classes_;
  bool ordinal_;
  std::vector<double> running_;  // At [4 * t + kind]: sums over the thresholds up to t.
};

}  // namespace crowd
