#pragma once

#include "core/engine/kind.h"

namespace crowd {

// Each vote is one of several classes.
extern const Kind kClassesKind;

}  // namespace crowd
