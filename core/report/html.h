#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

namespace crowd {

// Markup under construction. Only literals and other Html count as markup: any string that was made
// at run time is escaped, so a label cannot become a tag by oversight.
class Html {
 public:
  template <class... Parts>
  explicit Html(const Parts&... parts) {
    add(parts...);
  }

  template <class... Parts>
  Html& add(const Parts&... parts) {
    (append(parts), ...);
    return *this;
  }

  const std::string& markup() const { return markup_; }
  bool empty() const { return markup_.empty(); }

 private:
  template <std::size_t Size>
  void append(const char (&literal)[Size]) {
    markup_.append(literal, Size - 1);
  }
  void append(const Html& other) { markup_ += other.markup_; }
  void append(std::string_view text);
  void append(double coordinate);
  void append(std::integral auto number) { markup_ += std::to_string(number); }

  std::string markup_;
};

constexpr std::size_t kLongestName = 60;
constexpr std::size_t kLongestLink = 2048;      // In bytes.
constexpr std::size_t kLongestSentence = 1000;  // Advice may hold a whole SQL statement.

// Valid UTF-8 of at most `characters` code points, ending in an ellipsis if it was cut. A letter is
// not parted from its accents, nor an emoji from its modifiers.
std::string shortened(std::string_view text, std::size_t characters);
// "12,345".
std::string with_commas(std::size_t count);
// "1 vote", "12,345 votes".
std::string amount(std::size_t count, std::string_view noun);
// "12%", from a share.
std::string percent(double share, int decimals = 0);
// "weak voters", from weak_voters.
std::string in_words(std::string_view name);

// A label or an id from the source.
Html name_tag(std::string_view name, std::size_t characters = kLongestName);
// A link if the address is http or https, and otherwise the address as text.
Html link_to(std::string_view address);
// Whether the text is such an address and nothing more.
bool is_bare_link(std::string_view text);
// A note or a piece of advice, with a capital and a full stop.
Html sentence(std::string_view message);
Html badge(std::string_view text, std::string_view tone);
Html section(std::string_view title, const Html& lead, const Html& body);
// `headings` are th elements and `rows` are tr elements.
Html table(const Html& headings, const Html& rows);
// A table whose rows wrap on a narrow screen, where its headings are hidden.
Html stacking_table(const Html& headings, const Html& rows);
// For a stacking table: `label` stands in for the hidden heading.
Html number_cell(std::string_view label, std::string_view number);

}  // namespace crowd
