// crowd_options: one row per option. `method` and `relation` are NULL where it is for all.

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/kinds/classes/kind.h"
#include "core/kinds/classes/report/options.h"

namespace crowd::crowd_options_table {
namespace {

constexpr std::array<ColumnSpec, 7> kColumns = {{{"method"},
                                                 {"option"},
                                                 {"type"},
                                                 {"default_value"},
                                                 {"description"},
                                                 {"allowed"},
                                                 {"relation"}}};

std::string allowed_values(const OptionSpec& spec) {
  if (spec.type == OptionType::flag) return "on|off";
  if (spec.type != OptionType::integer && spec.type != OptionType::real)
    return std::string(spec.choices);
  return spec.max > 1e18 ? concat(spec.min, " or more") : concat(spec.min, " to ", spec.max);
}

std::unique_ptr<Rows> open(const Query& /*query*/) {
  auto rows = std::make_unique<ListedRows>();
  const auto list = [&](std::span<const OptionSpec> specs, const Value& method,
                        const Value& relation) {
    for (const OptionSpec& spec : specs) {
      rows->add({method, spec.name, type_name(spec.type), Value::text_or_null(spec.default_value),
                 spec.description, Value::text_or_null(allowed_values(spec)), relation});
    }
  };
  list(kClassesKind.options(), {}, {});
  for (const MethodInfo& method : kClassesKind.methods()) list(method.options, method.name, {});
  // A relation without a source shares no option with a fit, and is described in the manual.
  for (const Relation* relation : kClassesKind.relations) {
    if (relation->has_source()) list(relation->options, {}, relation->name);
  }
  list(kReportOptions, {}, "crowd_report");
  return rows;
}

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_options", .columns = kColumns, .input = Input::nothing, .open = open};

}  // namespace crowd::crowd_options_table
