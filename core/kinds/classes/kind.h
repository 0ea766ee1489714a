#pragma once

#include "core/engine/kind.h"

namespace crowd::classes_kind {

// Each vote is one of several classes.
extern const Kind kind;

}  // namespace crowd::classes_kind
