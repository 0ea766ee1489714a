#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace crowd {

// Appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_text(std::string& out, std::string_view text);
void append_json_integer(std::string& out, std::int64_t value);
// Appends a number that reads back as a real; null for NaN.
void append_json_real(std::string& out, double value);

}  // namespace crowd
