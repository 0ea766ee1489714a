#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/kinds/classes/model/parameters.h"
#include "core/kinds/classes/model/posterior.h"

namespace crowd {

// What an estimator returns. Only the posterior is required.
struct Fit {
  Posterior posterior;
  Parameters parameters;
  std::int64_t iterations = 0;
  bool converged = true;
  std::optional<double> objective;
  std::optional<double> log_likelihood;
  // Option values that the fit chose itself. Given as options, they must lead to the same fit.
  Options chosen;
  // What a user should know, such as a fallback: short sentences without a final stop.
  std::vector<std::string> notes;
};

}  // namespace crowd
