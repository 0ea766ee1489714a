#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/option_spec.h"

namespace crowd {

// Named settings: as the user wrote them, or, after resolve(), checked and with their defaults.
class Options {
 public:
  struct Entry {
    std::vector<std::string> values;  // Exactly one, unless this is a list.
    OptionType type = OptionType::text;
    bool operator==(const Entry&) const = default;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // Reads `a=1, b=[x, 'y z']`, a JSON object or a bare method name.
  static Options parse(std::string_view text);

  // Checks every entry against the first spec of its name and adds the defaults. `subject`, such
  // as "method glad", tells the user whose options these are.
  Options resolve(std::span<const OptionSpec> specs, std::string_view subject) const;

  Options& set(std::string_view name, std::string_view value);
  Options& set(std::string_view name, double value);
  Options& set_list(std::string_view name, std::vector<std::string> values);
  Options& erase(std::string_view name);
  // Takes every entry of `other`, replacing those of the same name.
  Options& merge(const Options& other);
  // The entries that `specs` names.
  Options only(std::span<const OptionSpec> specs) const;

  bool has(std::string_view name) const { return entries_.contains(name); }
  // Text and lists are empty when absent; asking for an absent number is an error.
  std::string_view text(std::string_view name) const;
  std::span<const std::string> list(std::string_view name) const;
  bool flag(std::string_view name) const { return text(name) == "on"; }
  std::int64_t integer(std::string_view name) const;
  double real(std::string_view name) const;
  double bytes(std::string_view name) const;

  const Entries& entries() const { return entries_; }
  // An object with sorted keys, which parse() reads back.
  std::string to_json() const;

 private:
  Entries entries_;
};

std::string_view type_name(OptionType type);

}  // namespace crowd
