#include "core/base/random.h"

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

namespace crowd {

double Random::normal() { return boost::random::normal_distribution<double>()(*this); }

double Random::gamma(double shape) {
  return boost::random::gamma_distribution<double>(shape)(*this);
}

}  // namespace crowd
