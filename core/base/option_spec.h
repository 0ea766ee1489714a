#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace crowd {

enum class OptionType : std::uint8_t { integer, real, choice, flag, size, text, list };

// What an option accepts. Validation and `crowd_options` both read it.
struct OptionSpec {
  std::string_view name;
  OptionType type = OptionType::text;
  std::string_view default_value;  // As a user would write it; empty for none.
  std::string_view description;
  double min = 0;  // Both bounds are allowed values.
  double max = 0;
  std::string_view choices;  // Separated by '|'.
};

constexpr double kLargestCount = std::numeric_limits<std::int32_t>::max();

constexpr OptionSpec integer_option(std::string_view name, std::string_view default_value,
                                    double min, double max, std::string_view description) {
  return {name, OptionType::integer, default_value, description, min, max, {}};
}

constexpr OptionSpec real_option(std::string_view name, std::string_view default_value, double min,
                                 double max, std::string_view description) {
  return {name, OptionType::real, default_value, description, min, max, {}};
}

constexpr OptionSpec choice_option(std::string_view name, std::string_view default_value,
                                   std::string_view choices, std::string_view description) {
  return {name, OptionType::choice, default_value, description, 0, 0, choices};
}

// For the types that have no range: flag (on or off), size (4GB), text and list.
constexpr OptionSpec plain_option(std::string_view name, OptionType type,
                                  std::string_view default_value, std::string_view description) {
  return {name, type, default_value, description, 0, 0, {}};
}

constexpr OptionSpec max_iter_option(std::string_view default_value) {
  return integer_option("max_iter", default_value, 1, kLargestCount, "The most rounds to run");
}

constexpr OptionSpec tol_option(std::string_view default_value, std::string_view description) {
  return real_option("tol", default_value, 0, 1e9, description);
}

constexpr OptionSpec kSeedOption =
    integer_option("seed", "0", 0, 9.3e18, "Seed of every random choice");

}  // namespace crowd
