#include "extension/query/model_advice.h"

#include <algorithm>
#include <array>

#include "core/ingest/column_names.h"

namespace crowd {
namespace {

// These leave the fit as it is, so a query on a model may set them.
constexpr std::array<std::string_view, 4> kRunOptions = {"sparse", "threads", "max_memory",
                                                         "progress"};
// A relation that does not use the fit may measure the votes against other answers.
constexpr std::array<std::string_view, 5> kGoldOptions = {"gold", "gold_column", "gold_use",
                                                          "gold_sample", "reference"};

}  // namespace

bool uses_stored_fit(Input input) { return input != Input::votes && input != Input::unpinned_fit; }

bool names_gold(const Options& options) {
  return std::ranges::any_of(kGoldOptions, [&](auto name) { return options.has(name); });
}

Options fixed_options(const Options& given, std::span<const OptionSpec> extra, Input input) {
  Options fixed = given;
  fixed.erase("kind");
  for (const std::string_view name : kRunOptions) fixed.erase(name);
  for (const OptionSpec& spec : extra) fixed.erase(spec.name);
  if (!uses_stored_fit(input)) {
    for (const std::string_view name : kGoldOptions) fixed.erase(name);
  }
  return fixed;
}

Options with_free_options(const Definition& definition, const Options& given,
                          const Options& fixed) {
  Options overrides = given;
  for (const auto& entry : fixed.entries()) overrides.erase(entry.first);
  Options options = definition.options;
  if (overrides.has("gold") || overrides.has("gold_column"))
    options.erase("gold").erase("gold_column");
  return options.merge(overrides);
}

std::string stale_advice(const Shadow& shadow, const Definition& definition) {
  return concat(shadow.title(), " is stale: its source ", definition.source.title(),
                " or another of its inputs has changed; run ", "INSERT INTO ",
                quote_name(shadow.name), "(command) VALUES ('update')");
}

std::string old_parameters_advice(const Shadow& shadow) {
  return concat("item updates have kept the rows of ", shadow.title(), " current, but its ",
                "parameters are older than its votes; from time to time, run INSERT INTO ",
                quote_name(shadow.name), "(command) VALUES ('update')");
}

std::string advice_for_model(const Shadow& shadow, const Definition& definition,
                             const std::string& advice) {
  constexpr std::array<std::string_view, 4> kSigns = {"=", "max_memory", "method", "option"};
  if (std::ranges::none_of(kSigns, [&](auto sign) { return advice.find(sign) != advice.npos; })) {
    return advice;
  }
  const std::string name = concat(quote_name(shadow.schema), '.', quote_name(shadow.name));
  std::string arguments = "source=" + sql_literal(definition.source.name);
  for (const auto& [option, entry] : definition.options.entries()) {
    std::vector<std::string> values;
    values.reserve(entry.values.size());
    for (const std::string& value : entry.values) values.push_back(sql_literal(value));
    arguments += entry.type == OptionType::list ? concat(", ", option, "=[", join(values), ']')
                                                : concat(", ", option, '=', join(values));
  }
  return concat(advice, ". A model keeps its options, so correct the source, or drop the model ",
                "and create it again with that change: DROP TABLE ", name,
                "; CREATE VIRTUAL TABLE ", name, " USING crowd_model(", arguments, ')');
}

}  // namespace crowd
