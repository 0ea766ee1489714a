#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/options.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/common/options.h"

// Which methods a comparison runs, and with what options.
namespace crowd {

struct Candidate {
  std::string title;  // As the user wrote it.
  std::string_view method;
  Options options;                // The method's own.
  std::string why_left_out = {};  // Empty if it is to run.
};

// The option `method`, with its share of the options in force.
Candidate method_in_force(const Options& options);

// The option `methods`, or else `method` and one of each family; then plain voting. It throws for
// an unknown method or option, so that a slip is reported before anything is fitted. Methods that
// the user did not name are marked as left out if they do not suit the shape.
std::vector<Candidate> method_list(const Options& options, const Shape& shape);

}  // namespace crowd
