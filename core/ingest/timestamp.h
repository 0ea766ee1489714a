#pragma once

#include "core/base/value.h"

namespace crowd {

// A number that orders times: a number as it is, and ISO 8601 text in seconds, with its zone. Blank
// is minus infinity. Anything else is NaN, since 01/02/2024 has no sure order.
double time_of(const Value& value);

}  // namespace crowd
