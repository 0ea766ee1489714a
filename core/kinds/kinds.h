#pragma once

#include <array>

#include "core/kinds/classes/kind.h"

namespace crowd {

// Every kind of answer. The extension registers the relations of each.
inline constexpr std::array kKinds = {&kClassesKind};

}  // namespace crowd
