#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What counts as a word, in any script.
namespace crowd::text {

// A word's place in its text, in bytes. Spaces and punctuation lie between words.
struct WordPlace {
  std::uint32_t begin;
  std::uint32_t end;
  bool needs_space;  // False for a symbol, and for a character of a script without spaces.

  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

// Replaces `words`, and stops at one more than `most`. A word keeps an apostrophe between its
// letters, and a number its sign and separators. Bytes that are not UTF-8 count as letters. A text
// of punctuation alone is one word.
void split_words(std::string_view text, std::size_t most, std::vector<WordPlace>& words);

// The form in which words compare: without case or optional vowel marks, and with one form of each
// letter and apostrophe. It may point into `scratch`.
std::string_view word_key(std::string_view word, std::string& scratch);

// Appends the first `most` code points.
void append_letters(std::string_view word, std::size_t most, std::vector<std::uint32_t>& letters);

}  // namespace crowd::text
