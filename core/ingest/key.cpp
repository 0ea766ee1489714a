#include "core/ingest/key.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/base/unicode.h"

namespace crowd {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

Value key_of_real(double number) {
  if (std::isnan(number)) return {};
  const bool whole = number == std::floor(number) && number >= -0x1p63 && number < 0x1p63;
  return whole ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

Value key_of_text(std::string_view text) {
  text = trim(text);
  if (text.empty()) return {};
  if (text.size() > 26 || !is_digit(text.back())) return text;
  const std::string_view whole = text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  const std::string_view digits = whole.substr(whole.starts_with('-') ? 1 : 0);
  if (digits.empty() || !is_digit(digits.front())) return text;
  if (std::ranges::all_of(digits, is_digit)) {
    const auto number = digits.front() != '0' || whole == "0" ? parse_integer(whole) : std::nullopt;
    return number ? Value(*number) : Value(text);
  }
  const auto number = parse_real(text);
  return number && format_number(*number) == text ? key_of_real(*number) : Value(text);
}

int rank_of(const Value& key) { return key.is_number() ? 1 : static_cast<int>(key.type()); }

}  // namespace

CaseRule case_rule_named(std::string_view option_value) {
  if (option_value.empty()) return CaseRule::refuse;
  return option_value == "fold" ? CaseRule::fold : CaseRule::keep;
}

Value key_of(const Value& value) {
  if (value.is_text()) return key_of_text(value.bytes());
  return value.type() == ValueType::real ? key_of_real(value.real()) : value;
}

Value name_key_of(const Value& value, CaseRule rule, std::string& scratch) {
  const Value key = key_of(value);
  if (!key.is_text() || (rule != CaseRule::fold && is_ascii(key.bytes()))) return key;
  scratch = rule == CaseRule::fold ? fold_case(key.bytes()) : compose_accents(key.bytes());
  return scratch;
}

std::weak_ordering compare_keys(const Value& left, const Value& right) {
  if (rank_of(left) != rank_of(right)) return rank_of(left) <=> rank_of(right);
  if (left.has_bytes()) return left.bytes() <=> right.bytes();
  if (left.type() != ValueType::real && right.type() != ValueType::real) {
    return left.integer() <=> right.integer();
  }
  if (left.real() == right.real()) return left.type() <=> right.type();
  return left.real() < right.real() ? std::weak_ordering::less : std::weak_ordering::greater;
}

Value number_of(const Value& value) {
  if (!value.is_text()) return value.is_number() ? value : Value();
  const std::string_view text = trim(value.bytes());
  if (const auto integer = parse_integer(text)) return *integer;
  const auto real = parse_real(text);
  return real ? key_of_real(*real) : Value();
}

bool class_precedes(const Value& left_key, const Value& right_key) {
  const auto as_number = [](const Value& key) {
    const Value number = number_of(key);
    return number.is_null() ? key : number;
  };
  const auto by_number = compare_keys(as_number(left_key), as_number(right_key));
  return (by_number != 0 ? by_number : compare_keys(left_key, right_key)) < 0;
}

bool is_plainer_spelling(const Value& left, const Value& right) {
  if (left.type() != right.type()) return left.type() < right.type();
  if (!left.has_bytes()) return left.integer() > right.integer();  // 0.0 before -0.0.
  if (left.bytes().size() != right.bytes().size()) {
    return left.bytes().size() < right.bytes().size();
  }
  return left.bytes() > right.bytes();  // Lower case first.
}

std::string describe(const Value& value) {
  switch (value.type()) {
    case ValueType::null:
      return "NULL";
    case ValueType::integer:
      return concat(value.integer());
    case ValueType::real: {
      const std::string digits = format_number(value.real());
      return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    case ValueType::text:
      return quote(value.bytes());
    default:
      return concat("x'", to_hex(value.bytes().substr(0, 40)), '\'');
  }
}

}  // namespace crowd
