#include "core/base/options.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace crowd {
namespace {

std::optional<double> parse_size(std::string_view text) {
  std::string digits = ascii_lower(text);
  if (digits.ends_with("ib")) digits.pop_back();
  if (digits.ends_with('b') || digits.ends_with('i')) digits.pop_back();
  const std::size_t unit =
      digits.empty() ? std::string::npos : std::string_view("kmgt").find(digits.back());
  if (unit != std::string::npos) digits.pop_back();
  const auto number = parse_real(trim(digits));
  if (!number || *number <= 0) return std::nullopt;
  return unit == std::string::npos ? *number : std::ldexp(*number, 10 * static_cast<int>(unit + 1));
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  if (const auto exact = parse_integer(text)) return exact;
  const auto number = parse_real(text);  // 1e6 and 20.0 are whole numbers too.
  if (!number || *number != std::floor(*number) || std::abs(*number) > 9e15) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

// The one spelling of `value`, so that equal settings compare equal.
std::string canonical_value(const OptionSpec& spec, const std::string& value) {
  const auto refuse = [&](std::string_view wanted) {
    return Error(concat("option ", spec.name, " must be ", wanted, ", not ", quote(value)));
  };
  const auto in_range = [&](double number) { return number >= spec.min && number <= spec.max; };
  switch (spec.type) {
    case OptionType::integer: {
      const auto number = parse_count(value);
      if (number && in_range(static_cast<double>(*number))) return concat(*number);
      throw refuse(spec.max > kLargestCount
                       ? concat("a whole number of ", spec.min, " or more")
                       : concat("a whole number from ", spec.min, " to ", spec.max));
    }
    case OptionType::real: {
      const auto number = parse_real(value);
      if (number && in_range(*number)) return concat(*number);
      throw refuse(concat("a number from ", spec.min, " to ", spec.max));
    }
    case OptionType::choice: {
      const auto choices = split(spec.choices, "|");
      std::string word = ascii_lower(value);
      if (std::ranges::find(choices, word) != choices.end()) return word;
      throw refuse("one of " + join(choices));
    }
    case OptionType::flag: {
      const std::string word = ascii_lower(value);
      if (word == "on" || word == "true" || word == "yes" || word == "1") return "on";
      if (word == "off" || word == "false" || word == "no" || word == "0") return "off";
      throw refuse("on or off");
    }
    case OptionType::size:
      if (!parse_size(value)) throw refuse("a size such as 500MB or 4GB");
      return value;
    default:
      if (value.empty()) throw refuse("a name, or a mark in quotes such as ','");
      return value;
  }
}

template <class Number>
Number required(std::optional<Number> number, std::string_view name) {
  if (!number) throw Error(concat("option ", name, " needs a number"));
  return *number;
}

}  // namespace

Options Options::resolve(std::span<const OptionSpec> specs, std::string_view subject) const {
  Options resolved;
  for (const auto& [name, entry] : entries_) {
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) {
      std::set<std::string_view> valid;
      for (const OptionSpec& known : specs) valid.insert(known.name);
      throw Error(concat("unknown option ", quote(name), " for ", subject,
                         "; the valid options are ", join(valid)));
    }
    if (spec->type == OptionType::list) {
      resolved.entries_[name] = {entry.values, spec->type};
    } else if (entry.type == OptionType::list) {
      throw Error(concat("option ", name, " takes one value, not a list; write a name that needs ",
                         "quoting as \"the name\""));
    } else {
      resolved.entries_[name] = {{canonical_value(*spec, entry.values.front())}, spec->type};
    }
  }
  for (const OptionSpec& spec : specs) {
    if (spec.default_value.empty() || resolved.has(spec.name)) continue;
    resolved.entries_[std::string(spec.name)] = {
        {canonical_value(spec, std::string(spec.default_value))}, spec.type};
  }
  return resolved;
}

Options& Options::set(std::string_view name, std::string_view value) {
  entries_[std::string(name)] = {{std::string(value)}, OptionType::text};
  return *this;
}

Options& Options::set(std::string_view name, double value) {
  entries_[std::string(name)] = {{format_number(value)}, OptionType::real};
  return *this;
}

Options& Options::set_list(std::string_view name, std::vector<std::string> values) {
  entries_[std::string(name)] = {std::move(values), OptionType::list};
  return *this;
}

Options& Options::erase(std::string_view name) {
  if (const auto found = entries_.find(name); found != entries_.end()) entries_.erase(found);
  return *this;
}

Options& Options::merge(const Options& other) {
  for (const auto& [name, entry] : other.entries_) entries_[name] = entry;
  return *this;
}

Options Options::only(std::span<const OptionSpec> specs) const {
  Options kept;
  for (const auto& entry : entries_) {
    if (std::ranges::find(specs, entry.first, &OptionSpec::name) != specs.end()) {
      kept.entries_.insert(entry);
    }
  }
  return kept;
}

std::span<const std::string> Options::list(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return {};
  return found->second.values;
}

std::string_view Options::text(std::string_view name) const {
  const auto values = list(name);
  return values.empty() ? std::string_view() : values.front();
}

std::int64_t Options::integer(std::string_view name) const {
  return required(parse_count(text(name)), name);
}

double Options::real(std::string_view name) const { return required(parse_real(text(name)), name); }

double Options::bytes(std::string_view name) const {
  return required(parse_size(text(name)), name);
}

std::string Options::to_json() const {
  std::string out = "{";
  for (const auto& [name, entry] : entries_) {
    if (out.size() > 1) out += ',';
    append_json_text(out, name);
    out += ':';
    if (entry.type == OptionType::integer || entry.type == OptionType::real) {
      out += entry.values.front();
      continue;
    }
    if (entry.type == OptionType::list) out += '[';
    for (const std::string& value : entry.values) {
      if (&value != entry.values.data()) out += ',';
      append_json_text(out, value);
    }
    if (entry.type == OptionType::list) out += ']';
  }
  return out + '}';
}

std::string_view type_name(OptionType type) {
  constexpr std::array<std::string_view, 7> kNames = {"integer", "real", "choice", "flag",
                                                      "size",    "text", "list"};
  return kNames[static_cast<std::size_t>(type)];
}

}  // namespace crowd
