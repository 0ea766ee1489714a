#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// JSON arrays of finite numbers, which read back bit for bit.
namespace crowd {

void append_number_list(std::string& out, std::span<const double> numbers);

// Appends the numbers of the array that `text` starts with, and takes that array off `text`.
// Returns false if there is none.
bool take_number_list(std::string_view& text, std::vector<double>& numbers);

}  // namespace crowd
