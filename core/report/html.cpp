#include "core/report/html.h"

#include <utf8proc.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/unicode.h"

namespace crowd {
namespace {

bool is_web_address(std::string_view address) {
  const std::string start = ascii_lower(address.substr(0, 9));
  if (!start.starts_with("http://") && !start.starts_with("https://")) return false;
  const std::string_view rest = address.substr(start.find(':') + 3);
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  return !rest.empty() && rest.find_first_of("/\\?# ") != 0 && address.size() <= kLongestLink &&
         std::ranges::none_of(address, is_control) && valid_utf8(address) == address;
}

}  // namespace

void Html::append(std::string_view text) {
  for (const char byte : valid_utf8(text)) {
    switch (byte) {
      case '&':
        markup_ += "&amp;";
        break;
      case '<':
        markup_ += "&lt;";
        break;
      case '>':
        markup_ += "&gt;";
        break;
      case '"':
        markup_ += "&quot;";
        break;
      case '\'':
        markup_ += "&#39;";
        break;
      default:
        markup_ += static_cast<unsigned char>(byte) < ' ' || byte == '\x7F' ? ' ' : byte;
    }
  }
}

void Html::append(double coordinate) { markup_ += format_fixed(coordinate, 1); }

std::string shortened(std::string_view text, std::size_t characters) {
  std::string valid = valid_utf8(text.substr(0, 4 * (characters + 1)));
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(valid.data());
  std::size_t seen = 0;
  std::size_t cut = 0;
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t state = 0;
  for (std::size_t at = 0; at < valid.size();) {
    if (++seen > characters) return valid.substr(0, cut) + "…";
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(bytes + at, static_cast<utf8proc_ssize_t>(valid.size() - at), &point);
    if (utf8proc_grapheme_break_stateful(previous, point, &state)) cut = at;
    previous = point;
    at += static_cast<std::size_t>(length);
  }
  return valid;
}

std::string with_commas(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string amount(std::size_t count, std::string_view noun) {
  return with_commas(count) + counted(count, noun).substr(std::to_string(count).size());
}

std::string percent(double share, int decimals) {
  return format_fixed(100 * share, decimals) + "%";
}

std::string in_words(std::string_view name) {
  std::string words(name);
  std::ranges::replace(words, '_', ' ');
  return words;
}

Html name_tag(std::string_view name, std::size_t characters) {
  return Html("<bdi>", shortened(name, characters), "</bdi>");
}

Html link_to(std::string_view address) {
  constexpr std::size_t kLongestShown = 100;
  const std::string shown = shortened(address, kLongestShown);
  if (!is_web_address(address)) return Html(shown);
  return Html("<a href='", address, "' rel='noopener noreferrer'>", shown, "</a>");
}

bool is_bare_link(std::string_view text) {
  return is_web_address(text) && text.find(' ') == std::string_view::npos;
}

Html sentence(std::string_view message) {
  std::string text = shortened(message, kLongestSentence);
  const std::string_view first_word = message.substr(0, message.find(' '));
  const auto is_lower = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  if (!first_word.empty() && std::ranges::all_of(first_word, is_lower)) {
    text.front() = static_cast<char>(text.front() - 'a' + 'A');
  }
  return Html(text, ".");
}

Html badge(std::string_view text, std::string_view tone) {
  return Html("<span class='badge ", tone, "'>", text, "</span>");
}

Html section(std::string_view title, const Html& lead, const Html& body) {
  return Html("<section><h2>", title, "</h2><p class='lead'>", lead, "</p>", body, "</section>\n");
}

Html table(const Html& headings, const Html& rows) {
  return Html("<div class='scroll'><table><thead><tr>", headings, "</tr></thead><tbody>", rows,
              "</tbody></table></div>");
}

Html stacking_table(const Html& headings, const Html& rows) {
  return Html("<div class='stack'>", table(headings, rows), "</div>");
}

Html number_cell(std::string_view label, std::string_view number) {
  return Html("<td class='n' data-label='", label, "'>", number, "</td>");
}

}  // namespace crowd
