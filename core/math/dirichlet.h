#pragma once

#include <cmath>
#include <initializer_list>

namespace crowd {

// For x above 0, to about 1e-11: the recurrence up to 6, then the asymptotic series.
inline double digamma(double x) {
  double steps = 0;
  while (x < 6) steps += 1 / x++;
  const double square = 1 / (x * x);
  double tail = 1.0 / 132;
  for (const double term : {1.0 / 240, 1.0 / 252, 1.0 / 120, 1.0 / 12})
    tail = term - (square * tail);
  return std::log(x) - (0.5 / x) - (square * tail) - steps;
}

// The log of the marginal probability of some counts under a Dirichlet prior, one entry at a time.
class DirichletEvidence {
 public:
  void add(double prior, double count) {
    prior_ += prior;
    count_ += count;
    log_ratio_ += log_rising(prior, count);
  }
  double total() const { return log_ratio_ - log_rising(prior_, count_); }

 private:
  static double log_rising(double from, double count) {
    int sign = 0;  // std::lgamma would write it to a global.
    return count > 1e-12 ? lgamma_r(from + count, &sign) - lgamma_r(from, &sign) : 0;
  }

  double prior_ = 0;
  double count_ = 0;
  double log_ratio_ = 0;
};

}  // namespace crowd
