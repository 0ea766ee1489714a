#include "core/kinds/common/answer_request.h"

#include <algorithm>

#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/options.h"

namespace crowd {

std::vector<OptionSpec> options_of(const AnswerKind& kind) {
  const AnswerForm& form = kind.form;
  std::vector<OptionSpec> specs{kKindOption, kMethodOption, kItemOption, kWorkerOption};
  for (const AnswerField& field : form.fields) {
    specs.push_back(plain_option(field.column.name, OptionType::text, "", field.description));
  }
  if (form.is_one_cell) {
    const bool is_number = form.fields.front().type == CellType::number;
    specs.insert(specs.end(),
                 {choice_option("layout", "long", "long|wide|transposed",
                                "One row per vote, or one column per worker or per item"),
                  kWorkersOption,
                  is_number ? repeats_option("mean", "mean|most_frequent|all|latest|error")
                            : repeats_option("most_frequent", "most_frequent|all|latest|error"),
                  kTimeOption, kDateOrderOption, kGoldColumnOption});
  }
  if (std::ranges::count(form.fields, CellType::name, &AnswerField::type) > 0) {
    specs.push_back(kCaseOption);
  }
  specs.insert(specs.end(),
               {kByOption, kMissingOption, kSkipItemsOption, kSkipWorkersOption, kWorkerCaseOption,
                plain_option("gold", OptionType::text, "", "A table or view of known answers"),
                kGoldUseOption, kSeedOption, kThreadsOption, kMaxMemoryOption, kProgressOption});
  for (const OptionSpec& own : kind.options) {
    const auto same = std::ranges::find(specs, own.name, &OptionSpec::name);
    (same != specs.end() ? *same : specs.emplace_back()) = own;
  }
  return specs;
}

const MethodInfo& find_method(const AnswerKind& kind, std::string_view name) {
  std::vector<std::string_view> names;
  for (const MethodInfo& method : kind.methods) {
    if (method.name == ascii_lower(name)) return method;
    names.push_back(method.name);
  }
  throw Error(
      concat("unknown method ", quote(name), " for ", kind.name, "; choose from ", join(names)));
}

Options resolve_options(const AnswerKind& kind, const Options& given,
                        std::span<const OptionSpec> extra) {
  const MethodInfo& method = find_method(kind, given.has("method") ? given.text("method") : "auto");
  std::vector<OptionSpec> specs(extra.begin(), extra.end());
  for (const OptionSpec& spec : options_of(kind)) specs.push_back(spec);
  specs.insert(specs.end(), method.options.begin(), method.options.end());
  Options options = given.resolve(specs, concat("method ", method.name, " of ", kind.name));
  options.set("kind", kind.name).set("method", method.name);
  check_reading_options(options);
  return options;
}

}  // namespace crowd
