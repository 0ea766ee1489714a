#pragma once

// Special functions. They never throw: a bad argument gives NaN or infinity.
namespace crowd {

double digamma(double x);
double log_gamma(double x);

// log(Gamma(prior + count) / Gamma(prior)), for one prior and many counts.
class LogRising {
 public:
  explicit LogRising(double prior) : prior_(prior), log_gamma_(log_gamma(prior)) {}
  double operator()(double count) const {
    return count > 1e-12 ? log_gamma(prior_ + count) - log_gamma_ : 0;
  }

 private:
  double prior_;
  double log_gamma_;
};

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
    return count > 1e-12 ? LogRising(from)(count) : 0;
  }

  double prior_ = 0;
  double count_ = 0;
  double log_ratio_ = 0;
};

}  // namespace crowd
