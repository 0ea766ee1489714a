#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "core/base/value.h"

// When two values name the same item, worker or class, and in which order they come.
namespace crowd {

// What to do about labels, or workers, that differ only in letter case.
enum class CaseRule : std::uint8_t { refuse, fold, keep };
CaseRule case_rule_named(std::string_view option_value);

// The form in which equal values are identical: text is trimmed, blank text is NULL, and 1.0, '1'
// and '1.0' are 1. Text that a number would not be written as, such as '007', stays text.
Value key_of(const Value& value);

// key_of for labels and workers, whose accents are composed and whose case may be folded. The
// result may point into `scratch`.
Value name_key_of(const Value& value, CaseRule rule, std::string& scratch);

// NULL, then numbers by value, then text and blobs by their bytes.
std::weak_ordering compare_keys(const Value& left, const Value& right);

// The number that a value can be read as, '007' and '1.10' included; else NULL.
Value number_of(const Value& value);

// Class order: compare_keys, but all that reads as a number goes by its value.
bool class_precedes(const Value& left_key, const Value& right_key);

// Which of two equally frequent spellings is returned.
bool is_plainer_spelling(const Value& left, const Value& right);

// As an SQL literal, for messages.
std::string describe(const Value& value);

inline bool is_blank(const Value& value) {
  if (!value.is_text()) return value.is_null();
  const std::string_view text = value.bytes();
  const bool starts_visibly = !text.empty() && text.front() > ' ' && text.front() <= '~';
  return !starts_visibly && key_of(value).is_null();
}

}  // namespace crowd
