#include "core/math/special.h"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "core/math/boost_policy.h"

namespace crowd {

double digamma(double x) { return boost::math::digamma(x, NeverThrow()); }
double log_gamma(double x) { return boost::math::lgamma(x, NeverThrow()); }

}  // namespace crowd
