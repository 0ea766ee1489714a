#include "core/math/distributions.h"

// On macOS, the types that Boost wraps its exceptions in would be exported.
#define BOOST_EXCEPTION_DISABLE
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "core/math/boost_policy.h"

namespace crowd {

using StudentT = boost::math::students_t_distribution<double, NeverThrow>;

double binomial_cdf(double hits, double trials, double rate) {
  if (hits >= trials) return 1;
  return cdf(boost::math::binomial_distribution<double, NeverThrow>(trials, rate), hits);
}

double student_cdf(double t, double degrees) { return cdf(StudentT(degrees), t); }

double fisher_quantile(double share, double upper_degrees, double lower_degrees) {
  using FisherF = boost::math::fisher_f_distribution<double, NeverThrow>;
  return quantile(FisherF(upper_degrees, lower_degrees), share);
}

double normal_reach(double level) {
  return quantile(boost::math::normal_distribution<double, NeverThrow>(), (1 + level) / 2);
}

double student_reach(double level, double degrees) {
  return quantile(StudentT(degrees), (1 + level) / 2);
}

}  // namespace crowd
