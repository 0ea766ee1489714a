#pragma once

#include <algorithm>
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

  void expand(const double* parameters, double* scores) {
    if (!ordinal_) {
      std::copy_n(parameters, classes_ * classes_, scores);
      return;
    }
    std::fill_n(running_.begin(), 4, 0.0);
    for (std::size_t at = 4; at < running_.size(); ++at) {
      running_[at] = running_[at - 4] + parameters[at - 4];
    }
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      for (std::size_t given = 0; given < classes_; ++given) {
        const Runs runs(truth, given, classes_);
        *scores++ = running_[runs.both_end] + (running_[runs.one_end] - running_[runs.one_begin]) +
                    (running_[runs.neither_end] - running_[runs.neither_begin]);
      }
    }
  }

  // The transpose of expand(): turns a gradient in the scores into one in the parameters.
  void collapse(const double* by_score, double* by_parameter) {
    if (!ordinal_) {
      std::copy_n(by_score, classes_ * classes_, by_parameter);
      return;
    }
    std::ranges::fill(running_, 0.0);
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      for (std::size_t given = 0; given < classes_; ++given) {
        const Runs runs(truth, given, classes_);
        const double slope = *by_score++;
        running_[runs.both_end] += slope;
        running_[runs.one_end] += slope;
        running_[runs.one_begin] -= slope;
        running_[runs.neither_end] += slope;
        running_[runs.neither_begin] -= slope;
      }
    }
    for (std::size_t at = running_.size(); at-- > 4;) {
      by_parameter[at - 4] = running_[at];
      running_[at - 4] += running_[at];
    }
  }

 private:
  // The thresholds of a cell fall into three runs: those that both classes reach, those that only
  // one does, and those that neither does. These are the places in the running sums that bound the
  // runs.
  struct Runs {
    Runs(std::size_t truth, std::size_t given, std::size_t classes) {
      const std::size_t low = 4 * std::min(truth, given);
      const std::size_t high = 4 * std::max(truth, given);
      const std::size_t one = truth > given ? 2 : 1;
      both_end = low + 3;
      one_begin = low + one;
      one_end = high + one;
      neither_begin = high;
      neither_end = 4 * (classes - 1);
    }

    std::size_t both_end;
    std::size_t one_begin;
    std::size_t one_end;
    std::size_t neither_begin;
    std::size_t neither_end;
  };

  std::size_t classes_;
  bool ordinal_;
  std::vector<double> running_;  // At [4 * t + kind]: sums over the thresholds up to t.
};

}  // namespace crowd
