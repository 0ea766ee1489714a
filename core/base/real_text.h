#pragma once

#include <optional>
#include <string_view>

namespace crowd {

// Removes a finite real from the front of `text`, in the syntax of std::from_chars.
std::optional<double> take_real(std::string_view& text);

}  // namespace crowd
