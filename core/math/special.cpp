// The only file that includes Boost.Math, which is slow to compile.

#include "core/math/special.h"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace crowd {
namespace {

namespace policies = boost::math::policies;

// long double is slow, and differs between CPUs.
using NeverThrow = policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;

}  // namespace

double digamma(double x) { return boost::math::digamma(x, NeverThrow()); }
double log_gamma(double x) { return boost::math::lgamma(x, NeverThrow()); }

}  // namespace crowd
