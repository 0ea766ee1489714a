#include "extension/store/number_list.h"

#include <array>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/base/real_text.h"

namespace crowd {

void append_number_list(std::string& out, std::span<const double> numbers) {
  out += '[';
  for (const double& number : numbers) {
    if (!std::isfinite(number)) {
      throw Error("the fit holds a number that is not finite; use less extreme options");
    }
    if (&number != numbers.data()) out += ',';
    std::array<char, 32> digits;
    out.append(digits.data(),
               std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  }
  out += ']';
}

bool take_number_list(std::string_view& text, std::vector<double>& numbers) {
  if (text.starts_with("[]")) {
    text.remove_prefix(2);
    return true;
  }
  for (char lead = '['; text.starts_with(lead); lead = ',') {
    text.remove_prefix(1);
    const auto number = take_real(text);
    if (!number) return false;
    numbers.push_back(*number);
    if (text.starts_with(']')) {
      text.remove_prefix(1);
      return true;
    }
  }
  return false;
}

}  // namespace crowd
