#include "core/base/unicode.h"

#include <utf8proc.h>

#include <optional>
#include <vector>

#include "core/base/text.h"

namespace crowd {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// utf8proc_map would do this in one call, but with an allocator of its own.
std::optional<std::string> normalise(std::string_view text, int extra_flags) {
  const auto flags =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | extra_flags);
  const auto size = static_cast<utf8proc_ssize_t>(text.size());
  const utf8proc_ssize_t length = utf8proc_decompose(bytes_of(text), size, nullptr, 0, flags);
  if (length < 0) return std::nullopt;
  std::vector<utf8proc_int32_t> points(length + 1);
  utf8proc_decompose(bytes_of(text), size, points.data(), length, flags);
  const utf8proc_ssize_t encoded = utf8proc_reencode(points.data(), length, flags);
  if (encoded < 0) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(points.data()), encoded);
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;  // Without an early exit, the loop is vectorised.
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  const auto size = static_cast<utf8proc_ssize_t>(text.size());
  return utf8proc_decompose(bytes_of(text), size, nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &point);
    out += length > 0 ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length > 0 ? length : 1);
  }
  return out;
}

std::string compose_accents(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  return normalise(text, 0).value_or(std::string(text));
}

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) return ascii_lower(text);
  return normalise(text, UTF8PROC_CASEFOLD).value_or(ascii_lower(text));
}

std::string fold_forms(std::string_view text) {
  if (is_ascii(text)) return ascii_lower(text);
  return normalise(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE)
      .value_or(ascii_lower(text));
}

}  // namespace crowd
