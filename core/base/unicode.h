#pragma once

#include <string>
#include <string_view>

namespace crowd {

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);
// With U+FFFD in place of each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);
// Normal form C, so that an accent has one encoding. Text that is not UTF-8 comes back as it is.
std::string compose_accents(std::string_view text);
// Composed and case-folded. Text that is not UTF-8 has only its ASCII letters folded.
std::string fold_case(std::string_view text);
// fold_case that also merges the forms of one letter, such as full-width ones.
std::string fold_forms(std::string_view text);

}  // namespace crowd
