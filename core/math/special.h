#pragma once

// Special functions. They never throw: a bad argument gives NaN or infinity.
namespace crowd {

double digamma(double x);
double log_gamma(double x);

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
    return count > 1e-12 ? log_gamma(from + count) - log_gamma(from) : 0;
  }

  double prior_ = 0;
  double count_ = 0;
  double log_ratio_ = 0;
};

}  // namespace crowd
