#include "core/base/real_text.h"

// libc++ has no std::from_chars for doubles.
#include <fast_float/fast_float.h>

#include <cmath>

namespace crowd {

std::optional<double> take_real(std::string_view& text) {
  double value = 0;
  const auto [stop, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  const std::string_view number = text.substr(0, stop - text.data());
  // Older versions read a number too small for a double, such as 1e-999, as 0.
  if (value == 0 && number.find_first_of("123456789") < number.find_first_of("eE"))
    return std::nullopt;
  text.remove_prefix(number.size());
  return value;
}

}  // namespace crowd
