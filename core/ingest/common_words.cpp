#include "core/ingest/common_words.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/unicode.h"

namespace crowd {
namespace {

constexpr std::size_t kLongestWordyName = 60;

// Whether `word` is one of those that `mark` separates.
bool is_listed(std::string_view word, std::string_view list, char mark) {
  for (std::size_t at = list.find(word); at != std::string_view::npos && !word.empty();
       at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == mark) && (end == list.size() || list[end] == mark)) return true;
  }
  return false;
}

// In any language they are capitals after #, and nearly all end in ! or ?.
bool is_spreadsheet_error(std::string_view text) {
  if (text.starts_with("Err:")) return parse_integer(text.substr(4)).has_value();
  if (text.size() < 3 || text.front() != '#') return false;
  if (text.find_first_not_of('#') == std::string_view::npos) return true;
  return (text.ends_with('!') || text.ends_with('?')) &&
         std::ranges::none_of(text, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  std::string spaced;
  char previous = ' ';
  for (const char c : trim(name)) {
    const bool is_upper = c >= 'A' && c <= 'Z';
    if (is_upper && previous >= 'a' && previous <= 'z') spaced += ' ';
    const bool is_letter =
        is_upper || (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) > 127;
    spaced += is_letter ? c : ' ';
    previous = c;
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(spaced, " ")) words.push_back(fold_case(word));
  return words;
}

bool has_word(std::string_view name, std::string_view words) {
  return name.size() <= kLongestWordyName &&
         std::ranges::any_of(words_of(name),
                             [&](const std::string& word) { return is_listed(word, words, ' '); });
}

bool is_placeholder(std::string_view label) {
  label = trim(label);
  if (label.size() > 20) return false;
  return is_spreadsheet_error(label) ||
         is_listed(
             ascii_lower(label),
             "na|n/a|n.a.|n.a|n\\a|#n/a|#n/a n/a|#na|#nv|#n/d|#n/b|#getting_data|nan|-nan|nat|"
             "null|(null)|<null>|[null]|\\n|<na>|<nil>|<none>|(none)|undefined|(blank)|"
             "(empty)|(missing)|<missing>|no answer|no response|no data|not answered|"
             "not rated|tbd|todo|-|--|---|?|??|???|.|..|...|[]|{}|\"\"|''|"
             "\xE2\x80\x93|\xE2\x80\x94|\xE2\x80\xA6",
             '|');
}

bool may_be_placeholder(std::string_view label) {
  return label.size() < 20 && is_listed(ascii_lower(trim(label)),
                                        "none nil missing blank empty skip skipped unrated", ' ');
}

bool names_a_total(std::string_view name) {
  return has_word(name,
                  "total totals subtotal subtotals grandtotal sum sums count counts average avg "
                  "mean median overall summary all summe gesamt gesamtergebnis insgesamt ergebnis "
                  "mittelwert totale totaal totalt totaux totales somme somma suma soma summa "
                  "moyenne promedio razem toplam celkem yhteens\xC3\xA4 "
                  "\xD0\xB8\xD1\x82\xD0\xBE\xD0\xB3\xD0\xBE "            // Russian
                  "\xD0\xB2\xD1\x81\xD0\xB5\xD0\xB3\xD0\xBE "            // Russian
                  "\xE5\x90\x88\xE8\xAE\xA1 \xE6\x80\xBB\xE8\xAE\xA1 "   // Chinese
                  "\xE5\x90\x88\xE8\xA8\x88 \xED\x95\xA9\xEA\xB3\x84");  // Japanese, Korean
}

bool names_a_result(std::string_view name) {
  return has_word(name,
                  "majority maj mv plurality consensus final mean average avg median mode total "
                  "sum std stdev variance agreement agree agreed disagreement unanimous "
                  "adjudicated resolved reconciled aggregate aggregated combined merged winner");
}

}  // namespace crowd
