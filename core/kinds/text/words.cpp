#include "core/kinds/text/words.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/unicode.h"

namespace crowd::text {
namespace {

enum class Sort : std::uint8_t { gap, letter, digit, alone, invisible };

struct Character {
  utf8proc_int32_t point = 0;
  std::uint32_t bytes = 0;
};

// The blocks of scripts that put no spaces between words.
constexpr auto kUnspacedBlocks = std::to_array<std::array<utf8proc_int32_t, 2>>({
    {0x0E00, 0x0EFF},    // Thai, Lao
    {0x1000, 0x109F},    // Myanmar
    {0x1780, 0x17FF},    // Khmer
    {0x1950, 0x1AAF},    // Tai Le to Tai Tham
    {0x1B00, 0x1B7F},    // Balinese
    {0x2E80, 0x312F},    // Radicals, kana, Bopomofo
    {0x3190, 0xA4CF},    // Han, Yi
    {0xA980, 0xA9FF},    // Javanese, Myanmar
    {0xAA60, 0xAADF},    // Myanmar, Tai Viet
    {0xF900, 0xFAFF},    // Han
    {0xFF66, 0xFF9F},    // Half-width kana
    {0x1AFF0, 0x1B2FF},  // Kana
    {0x20000, 0x3FFFF},  // Han
});

Character character_at(std::string_view text, std::size_t at) {
  if (at >= text.size()) return {};
  const auto first = static_cast<unsigned char>(text[at]);
  if (first < 0x80) return {first, 1};
  utf8proc_int32_t point = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + at,
                       static_cast<utf8proc_ssize_t>(text.size() - at), &point);
  constexpr utf8proc_int32_t kPrivateUse = 0xE000;
  if (length <= 0) return {kPrivateUse + first, 1};
  return {point, static_cast<std::uint32_t>(length)};
}

Sort sort_of(utf8proc_int32_t point) {
  if ((point | 0x20) >= 'a' && (point | 0x20) <= 'z') return Sort::letter;
  if (point == ' ' || point == 0x200B || point == '`' || point == 0xB4) return Sort::gap;
  // Unicode calls these punctuation, but they are read aloud.
  if (point == '%' || point == '&' || point == '#' || point == '@' || point == 0xFF05) {
    return Sort::alone;
  }
  const utf8proc_category_t category = utf8proc_category(point);
  if (category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO) return Sort::gap;
  if (category >= UTF8PROC_CATEGORY_SM && category <= UTF8PROC_CATEGORY_SO) return Sort::alone;
  if (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) return Sort::gap;
  if (category == UTF8PROC_CATEGORY_CF) return Sort::invisible;
  if (category == UTF8PROC_CATEGORY_ND) return Sort::digit;
  const auto holds = [&](const auto& block) { return point >= block[0] && point <= block[1]; };
  return std::ranges::any_of(kUnspacedBlocks, holds) ? Sort::alone : Sort::letter;
}

bool is_apostrophe(utf8proc_int32_t point) {
  return point == '\'' || point == 0x2019 || point == 0x2018 || point == '`' || point == 0xB4;
}

// Marks that writers may put in or leave out: Hebrew points, Arabic vowel signs and the tatweel.
bool is_optional_mark(utf8proc_int32_t point) {
  return (point >= 0x0591 && point <= 0x05C7) || (point >= 0x064B && point <= 0x0652) ||
         point == 0x0640 || point == 0x0670;
}

// Whether this punctuation, between characters of these sorts, is part of the word.
bool joins(Sort before, utf8proc_int32_t point, Sort after) {
  if (is_apostrophe(point)) return after == Sort::letter;
  return before == Sort::digit && after == Sort::digit &&
         (point == '.' || point == ',' || point == ':' || point == '/');
}

std::size_t end_of_word(std::string_view text, std::size_t at) {
  std::size_t end = at;
  for (Sort last = Sort::letter; at < text.size();) {
    const Character next = character_at(text, at);
    const Sort sort = sort_of(next.point);
    at += next.bytes;
    if (sort == Sort::letter || sort == Sort::digit) {
      last = sort;
      end = at;
    } else if (next.point == ' ' ||
               (sort != Sort::invisible &&
                !joins(last, next.point, sort_of(character_at(text, at).point)))) {
      break;
    }
  }
  return end;
}

std::size_t end_of_grapheme(std::string_view text, std::size_t at) {
  utf8proc_int32_t state = 0;
  Character last = character_at(text, at);
  for (at += last.bytes; at < text.size(); at += last.bytes) {
    const Character next = character_at(text, at);
    if (utf8proc_grapheme_break_stateful(last.point, next.point, &state)) break;
    last = next;
  }
  return at;
}

// The sign of -5, or the point of .5.
bool opens_number(std::string_view text, std::size_t at) {
  return (text[at] == '-' || text[at] == '.') && (at == 0 || text[at - 1] == ' ') &&
         sort_of(character_at(text, at + 1).point) == Sort::digit;
}

}  // namespace

void split_words(std::string_view text, std::size_t most, std::vector<WordPlace>& words) {
  words.clear();
  for (std::size_t at = 0; at < text.size() && words.size() <= most;) {
    const Character first = character_at(text, at);
    const Sort sort = sort_of(first.point);
    const bool is_between = sort == Sort::gap || sort == Sort::invisible;
    if (is_between && !opens_number(text, at)) {
      at += first.bytes;
      continue;
    }
    const std::size_t end = sort == Sort::alone ? end_of_grapheme(text, at)
                                                : end_of_word(text, is_between ? at + 1 : at);
    words.push_back(
        {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end), sort != Sort::alone});
    at = end;
  }
  if (const std::string_view marks = trim(text); words.empty() && !marks.empty()) {
    const auto begin = static_cast<std::uint32_t>(marks.data() - text.data());
    words.push_back({begin, begin + static_cast<std::uint32_t>(marks.size()), true});
  }
}

std::string_view word_key(std::string_view word, std::string& scratch) {
  const auto is_folded = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '&' && c <= '9'); };
  if (std::ranges::all_of(word, is_folded)) return word;
  scratch.clear();
  for (std::size_t at = 0; at < word.size();) {
    const Character next = character_at(word, at);
    if (is_apostrophe(next.point)) {
      scratch += '\'';
    } else if (next.point == 0x0130) {
      scratch += 'i';  // Unicode would fold the Turkish capital to an i with a second dot.
    } else if (!is_optional_mark(next.point)) {
      scratch += word.substr(at, next.bytes);
    }
    at += next.bytes;
  }
  scratch = fold_forms(scratch);
  return scratch;
}

void append_letters(std::string_view word, std::size_t most, std::vector<std::uint32_t>& letters) {
  for (std::size_t at = 0; at < word.size() && most > 0; --most) {
    const Character next = character_at(word, at);
    letters.push_back(static_cast<std::uint32_t>(next.point));
    at += next.bytes;
  }
}

}  // namespace crowd::text
