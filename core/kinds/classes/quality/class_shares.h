#pragma once

#include <optional>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/model/fit.h"

namespace crowd {

struct ClassShare {
  std::optional<double> prior;  // The method's own, or else the mean probability over the items.
  std::uint32_t votes = 0;
  std::uint32_t items = 0;  // Those that get this label.
};

std::vector<ClassShare> class_shares(const Dataset& data, const Fit& fit, Runtime& runtime);

}  // namespace crowd
