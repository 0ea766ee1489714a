#include "core/kinds/tags/cell_lists.h"

#include <utf8proc.h>

#include <array>
#include <charconv>

#include "core/base/text.h"
#include "core/ingest/key.h"

namespace crowd::tags {
namespace {

class ArrayReader {
 public:
  explicit ArrayReader(std::string_view text) : rest_(text) {}

  // False unless the whole text is an array of tags. Some may have been appended even so.
  bool read(ValueList& tags) {
    const bool is_array = read_array(rest_.starts_with('{') ? "{}" : "[]", [&] {
      text_.clear();
      if (rest_.starts_with('[')) return read_path(tags);
      const bool is_quoted = rest_.starts_with('"') || rest_.starts_with('\'');
      if (!read_scalar()) return false;
      const Value number = is_quoted ? Value() : number_of(text_);
      tags.push_back(number.is_null() ? Value(text_) : number);
      return true;
    });
    return is_array && rest_.empty();
  }

 private:
  // Passes the mark, if it is next, and the spaces around it.
  bool take(char mark) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  template <class ReadElement>
  bool read_array(std::string_view brackets, const ReadElement& read_element) {
    if (!take(brackets[0])) return false;
    if (take(brackets[1])) return true;
    while (read_element()) {
      if (!take(',')) return take(brackets[1]);
    }
    return false;
  }

  bool read_path(ValueList& tags) {
    const bool is_path = read_array("[]", [&] {
      if (!text_.empty()) text_ += " > ";
      return read_scalar();
    });
    tags.push_back(text_);
    return is_path;
  }

  // These append to text_; null appends nothing.
  bool read_scalar() {
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return read_string();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(",]} \t\r\n"));
    rest_.remove_prefix(word.size());
    if (word == "null" || word == "None") return true;
    text_ += word;
    return word == "true" || word == "false" || parse_real(word).has_value();
  }

  bool read_string() {
    const char quote_mark = rest_.front();
    rest_.remove_prefix(1);
    while (!rest_.empty()) {
      const char next = rest_.front();
      rest_.remove_prefix(1);
      if (next == quote_mark) return true;
      if (next != '\\') {
        text_ += next;
      } else if (!read_escape()) {
        return false;
      }
    }
    return false;
  }

  bool read_escape() {
    constexpr std::string_view kNames = "\"'\\/bfnrt";
    constexpr std::string_view kMeanings = "\"'\\/\b\f\n\r\t";
    if (rest_.empty()) return false;
    if (const std::size_t at = kNames.find(rest_.front()); at != std::string_view::npos) {
      text_ += kMeanings[at];
      rest_.remove_prefix(1);
      return true;
    }
    auto point = read_code_unit("u");
    if (point >= 0xD800 && point < 0xDC00) {
      const auto low = read_code_unit("\\u");
      if (low < 0xDC00 || low > 0xDFFF) return false;
      point = 0x10000 + ((point - 0xD800) << 10) + (low - 0xDC00);
    }
    if (!utf8proc_codepoint_valid(point)) return false;
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto length = static_cast<std::size_t>(utf8proc_encode_char(point, bytes.data()));
    text_.append(reinterpret_cast<const char*>(bytes.data()), length);
    return true;
  }

  // Four hexadecimal digits after `lead`, or -1.
  utf8proc_int32_t read_code_unit(std::string_view lead) {
    if (!rest_.starts_with(lead) || rest_.size() < lead.size() + 4) return -1;
    const char* const first = &rest_[lead.size()];
    std::uint16_t unit = 0;
    rest_.remove_prefix(lead.size() + 4);
    return std::from_chars(first, first + 4, unit, 16).ptr == first + 4 ? unit : -1;
  }

  std::string_view rest_;
  std::string text_;
};

std::string_view unquoted(std::string_view text) {
  const bool is_quoted =
      text.size() > 1 && text.front() == '"' && text.find('"', 1) == text.size() - 1;
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// As in [cat, dog] or PostgreSQL's {cat,dog}, but not [cat],[dog].
bool is_enclosed(std::string_view text) {
  return (text.starts_with('[') && text.find(']') == text.size() - 1) ||
         (text.starts_with('{') && text.find('}') == text.size() - 1);
}

}  // namespace

CellForm append_tags(const Value& cell, std::string_view separator, ValueList& tags) {
  std::string_view text = cell.has_bytes() ? trim(cell.bytes()) : "";
  if (text.starts_with('[') || text.starts_with('{')) {
    ValueList listed;
    if (ArrayReader(text).read(listed)) {
      for (std::size_t at = 0; at < listed.size(); ++at) tags.push_back(listed[at]);
      return CellForm::list;
    }
    if (trim(text.substr(1)).find_first_of("\"'[{") == 0) return CellForm::broken_list;
  }
  if (separator.empty() || !cell.is_text()) {
    tags.push_back(cell);
    return CellForm::single;
  }
  if (is_enclosed(text)) text = text.substr(1, text.size() - 2);
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = text.find(separator);
    tags.push_back(unquoted(trim(text.substr(0, end))));
    text.remove_prefix(end == std::string_view::npos ? 0 : end + separator.size());
  }
  return CellForm::list;
}

}  // namespace crowd::tags
