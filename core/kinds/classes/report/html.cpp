#include "core/kinds/classes/report/html.h"

#include "core/base/text.h"
#include "core/base/unicode.h"

namespace crowd {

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
  std::size_t seen = 0;
  std::size_t last = 0;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    if ((valid[at] & 0xC0) == 0x80) continue;
    if (++seen > characters) return valid.substr(0, last) + "…";
    last = at;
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

Html name_tag(std::string_view name) { return Html("<bdi>", shortened(name, 60), "</bdi>"); }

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

}  // namespace crowd
