#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/base/real_text.h"
#include "core/base/unicode.h"

namespace crowd {
namespace {

// No-break, figure, narrow, thin, zero-width and ideographic spaces, and the byte order mark.
constexpr std::array<std::string_view, 7> kWideSpaces = {
    "\xC2\xA0",     "\xE2\x80\x87", "\xE2\x80\xAF", "\xE2\x80\x89",
    "\xE2\x80\x8B", "\xE3\x80\x80", "\xEF\xBB\xBF"};

std::size_t space_length(std::string_view text, bool at_front) {
  if (text.empty()) return 0;
  const auto edge = static_cast<unsigned char>(at_front ? text.front() : text.back());
  if (edge < 0x80) return edge == ' ' || (edge >= '\t' && edge <= '\r') ? 1 : 0;
  for (const std::string_view space : kWideSpaces) {
    if (at_front ? text.starts_with(space) : text.ends_with(space)) return space.size();
  }
  return 0;
}

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

}  // namespace

std::string format_number(double value) {
  std::array<char, 48> buffer{};
  // Plain digits over the range in which people and SQLite write them.
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e15;
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  return {first, plain ? std::to_chars(first, last, value, std::chars_format::fixed).ptr
                       : std::to_chars(first, last, value).ptr};
}

std::string format_fixed(double value, int decimals) {
  std::array<char, 64> buffer{};
  const auto [end, error] = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                                          std::chars_format::fixed, decimals);
  return error == std::errc() ? std::string(buffer.data(), end) : format_number(value);
}

std::string format_bytes(double bytes) {
  constexpr std::array<std::string_view, 5> kUnits = {"B", "KB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return concat(std::ceil(bytes * 10) / 10, kUnits[unit]);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = without_plus(text);
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_real(std::string_view text) {
  text = without_plus(text);
  const auto value = take_real(text);
  return text.empty() ? value : std::nullopt;
}

std::string_view trim(std::string_view text) {
  while (const std::size_t length = space_length(text, true)) text.remove_prefix(length);
  while (const std::size_t length = space_length(text, false)) text.remove_suffix(length);
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(marks));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

std::string ascii_lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string out = "'";
  for (const char c : valid_utf8(text.substr(0, kLongest))) {
    if (c == '\'') out += c;
    out += c == '\0' ? ' ' : c;
  }
  return out + (text.size() > kLongest ? "...'" : "'");
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string out;
  for (const unsigned char byte : bytes) out.append({kDigits[byte >> 4], kDigits[byte & 15]});
  return out;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  if (count == 1) return concat("1 ", noun);
  return concat(count, ' ', noun, noun.ends_with('s') ? "es" : "s");
}

void append_part(std::string& out, std::string_view part) { out += part; }
void append_part(std::string& out, char part) { out += part; }
void append_part(std::string& out, double part) { out += format_number(part); }
void append_part(std::string& out, std::int64_t part) { out += std::to_string(part); }
void append_part(std::string& out, std::uint64_t part) { out += std::to_string(part); }

}  // namespace crowd
