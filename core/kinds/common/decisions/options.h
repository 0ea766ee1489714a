#pragma once

#include "core/base/option_spec.h"

// The options that the relations for decisions share.
namespace crowd {

constexpr OptionSpec kPerOption = plain_option(
    "per", OptionType::text, "", "A column that splits the items into parts, within one fit");
constexpr OptionSpec kPairOption = plain_option(
    "pair", OptionType::text, "", "The column of the task, where the parts answer the same tasks");
constexpr OptionSpec kLevelOption =
    real_option("level", "0.95", 0.5, 0.9999, "How often an interval or a promise must hold");
constexpr OptionSpec kWithinOption =
    real_option("within", "0.02", 0.0001, 0.5, "The half-width that gold_needed aims at");
constexpr OptionSpec kMaxErrorOption = real_option(
    "max_error", "0.05", 0.0001, 0.5, "The largest share of accepted items that may be wrong");
constexpr OptionSpec kGoldSampleOption =
    choice_option("gold_sample", "unknown", "unknown|random|picked",
                  "Whether the gold is a random sample, or holds corrections and doubtful items");

constexpr OptionSpec population_option(std::string_view default_value) {
  return choice_option("population", default_value, "future|items",
                       "Whether an interval is about items like these, or only about these");
}

}  // namespace crowd
