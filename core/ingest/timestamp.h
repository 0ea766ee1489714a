#pragma once

#include <cstdint>

#include "core/base/value.h"

namespace crowd {

// How to read a date such as 01/02/2024.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

// A number that orders times: a number as it is, and a date or a time of day in seconds, with its
// zone. Blank is minus infinity. Anything else is NaN, and so is 01/02/2024 in an unknown order.
double time_of(const Value& value, DateOrder order = DateOrder::unknown);

// The order that a date such as 13/02/2024 proves.
DateOrder date_order_of(const Value& value);

}  // namespace crowd
