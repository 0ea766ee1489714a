#pragma once

#include <boost/math/policies/policy.hpp>

namespace crowd {

namespace policies = boost::math::policies;

// long double is slow, and differs between CPUs.
using NeverThrow = policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;

}  // namespace crowd
