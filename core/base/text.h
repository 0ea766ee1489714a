#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace crowd {

// The shortest text that reads back as the same double. Never depends on the locale.
std::string format_number(double value);
// Rounded to `decimals` places.
std::string format_fixed(double value, int decimals);
// "1.5GB", in the units that `max_memory` takes.
std::string format_bytes(double bytes);

// Both fail unless the whole text is a number. Reals must be finite.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

// Without surrounding white space: ASCII, the Unicode spaces and the byte order mark.
std::string_view trim(std::string_view text);
// The parts between any of the `marks`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view marks);
std::string ascii_lower(std::string_view text);
// 'text' as an SQL literal, shortened and made valid UTF-8 so that it can stand in a message.
std::string quote(std::string_view text);
std::string to_hex(std::string_view bytes);
// "1 vote", "2 votes".
std::string counted(std::uint64_t count, std::string_view noun);

// Not inline: messages are built in hundreds of places, and would be most of the compiled code.
void append_part(std::string& out, std::string_view part);
void append_part(std::string& out, char part);
void append_part(std::string& out, double part);
void append_part(std::string& out, std::int64_t part);
void append_part(std::string& out, std::uint64_t part);

// Joins text and numbers.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  const auto append = [&out]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      using Widest = std::conditional_t<std::is_signed_v<Part>, std::int64_t, std::uint64_t>;
      append_part(out, Widest{part});
    } else {
      append_part(out, part);
    }
  };
  (append(parts), ...);
  return out;
}

template <class Range>
std::string join(const Range& parts, std::string_view separator = ", ") {
  std::string out;
  std::string_view lead;
  for (const auto& part : parts) {
    out.append(lead).append(part);
    lead = separator;
  }
  return out;
}

}  // namespace crowd
