// crowd_methods and crowd_options: what one kind of answer offers.

#include "core/kinds/listings.h"

#include <array>

#include "core/base/text.h"
#include "core/kinds/common/options.h"
#include "core/kinds/kinds.h"

namespace crowd {
namespace {

constexpr std::array kListingOptions = {kKindOption};
constexpr auto kMethodColumns =
    std::to_array<ColumnSpec>({{"method"}, {"description"}, {"citation"}});
constexpr auto kOptionColumns = std::to_array<ColumnSpec>({
    {"method"},
    {"option"},
    {"type"},
    {"default_value"},
    {"description"},
    {"allowed"},
    {"relation"},
});

const Kind& listed_kind(const Options& options) {
  return options.has("kind") ? find_kind(options.text("kind")) : *all_kinds().front();
}

std::string allowed_values(const OptionSpec& spec) {
  if (spec.type == OptionType::flag) return "on|off";
  if (spec.type != OptionType::integer && spec.type != OptionType::real)
    return std::string(spec.choices);
  return spec.max > 1e18 ? concat(spec.min, " or more") : concat(spec.min, " to ", spec.max);
}

std::unique_ptr<Rows> list_methods(const Query& query) {
  auto rows = std::make_unique<ListedRows>();
  for (const MethodInfo& method : listed_kind(query.options).methods()) {
    rows->add({method.name, method.description, method.citation});
  }
  return rows;
}

std::unique_ptr<Rows> list_options(const Query& query) {
  const Kind& kind = listed_kind(query.options);
  auto rows = std::make_unique<ListedRows>();
  const auto list = [&](std::span<const OptionSpec> specs, const Value& method,
                        const Value& relation) {
    for (const OptionSpec& spec : specs) {
      rows->add({method, spec.name, type_name(spec.type), Value::text_or_null(spec.default_value),
                 spec.description, Value::text_or_null(allowed_values(spec)), relation});
    }
  };
  list(kind.options(), {}, {});
  for (const MethodInfo& method : kind.methods()) list(method.options, method.name, {});
  // A relation without a source shares no option with a fit, and is described in the manual.
  for (const Relation* relation : kind.relations()) {
    if (relation->has_source()) list(relation->options, {}, relation->name);
  }
  list(kind.report->options, {}, kind.report->name);
  return rows;
}

}  // namespace

constinit const Relation kMethodsListing{.name = "crowd_methods",
                                         .columns = kMethodColumns,
                                         .options = kListingOptions,
                                         .input = Input::options,
                                         .open = list_methods};
constinit const Relation kOptionsListing{.name = "crowd_options",
                                         .columns = kOptionColumns,
                                         .options = kListingOptions,
                                         .input = Input::options,
                                         .open = list_options};

}  // namespace crowd
