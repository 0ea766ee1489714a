#pragma once

#include <string>
#include <string_view>
#include <vector>

// The words that people and spreadsheets put where no vote is.
namespace crowd {

// In lower case, cut at ASCII digits and punctuation and inside camelCase.
std::vector<std::string> words_of(std::string_view name);
// Whether one of the name's words is among `words`, which are separated by spaces.
bool has_word(std::string_view name, std::string_view words);

// NA, null, #DIV/0! and the like.
bool is_placeholder(std::string_view label);
// None, missing and the like, which are also real classes.
bool may_be_placeholder(std::string_view label);
// "Total", "Grand total:", "Average".
bool names_a_total(std::string_view name);
// "majority", "final_label", "Mean": a result of the votes.
bool names_a_result(std::string_view name);

}  // namespace crowd
