#include "core/kinds/classes/request.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/common/decisions/options.h"

namespace crowd {
namespace {

using enum OptionType;

constexpr std::array kGeneralOptions = {
    kMethodOption,
    kKindOption,
    kItemOption,
    kWorkerOption,
    plain_option("label", text, "", "The source's label column, if its name is unusual"),
    plain_option("probability", text, "",
                 "A column with each voter's stated probability of its label, from 0 to 1"),
    choice_option("layout", "long", "long|wide|counts|transposed",
                  "One row per vote, or one column per worker, per class or per item"),
    kWorkersOption,
    kByOption,
    plain_option("classes", list, "", "The allowed classes, in order; other labels are skipped"),
    kMissingOption,
    kSkipItemsOption,
    kSkipWorkersOption,
    kCaseOption,
    kWorkerCaseOption,
    repeats_option("most_frequent", "most_frequent|all|latest|error"),
    kTimeOption,
    kDateOrderOption,
    plain_option("gold", text, "", "A table or view of known answers: item and label"),
    kGoldColumnOption,
    kGoldUseOption,
    kGoldSampleOption,
    plain_option("reference", list, "",
                 "Workers who define the truth: their consensus is the gold on their items"),
    plain_option("history", text, "",
                 "A model, or a table like worker_confusion, with the workers' earlier counts"),
    plain_option("model", text, "", "Label the source with this model's parameters, without a fit"),
    plain_option("totals", text, "", "The rows of crowd_counts from all parts of a split table"),
    plain_option("sparse", flag, "off",
                 "Leave out rows of worker_confusion and crowd_posterior that hold no evidence"),
    kThreadsOption,
    kMaxMemoryOption,
    kProgressOption,
};

constexpr std::array<std::string_view, 15> kTableOptions = {
    "skip_items",  "skip_workers", "date_order", "item",        "worker",
    "label",       "workers",      "by",         "time",        "gold",
    "gold_column", "history",      "model",      "probability", "totals"};

void check_sheet_options(const Options& options) {
  const std::string_view layout = options.text("layout");
  const auto refuse = [&](std::initializer_list<std::string_view> names, std::string_view shape) {
    for (const std::string_view name : names) {
      if (!options.has(name)) continue;
      throw Error(
          concat("option ", name, " does not go with layout=", layout, ", which has ", shape));
    }
  };
  if (layout != "long") {
    refuse({"probability"},
           "no row for each vote; make a view of item, worker, label and probability");
  }
  if (layout == "counts") {
    refuse({"worker", "workers", "skip_workers", "reference", "time"},
           "anonymous votes and a column per class; name those columns with classes=[...]");
  } else if (layout == "transposed") {
    refuse({"item", "label", "workers", "gold_column"},
           "a row per worker and a column per item; name the workers' column with worker=, leave "
           "out columns with skip_items=[...], and give known answers as gold=TABLE");
  }
}

void check_combinations(const Options& options) {
  check_sheet_options(options);
  check_reading_options(options);
  if (options.has("model") && options.has("history")) {
    throw Error("model labels without a fit, and history goes into a fit; keep one");
  }
}

}  // namespace

std::span<const OptionSpec> general_options() { return kGeneralOptions; }

Request Request::resolve(const Options& given, std::span<const OptionSpec> extra) {
  if (given.has("kind") && ascii_lower(given.text("kind")) != "classes") {
    throw Error(concat("this is only for classes; for kind=", given.text("kind"),
                       ", select FROM a relation, and name the table of votes"));
  }
  const Estimator& estimator = find_estimator(given.has("method") ? given.text("method") : "auto");
  const std::vector<OptionSpec> method_specs = option_specs(estimator);
  std::vector<OptionSpec> specs(extra.begin(), extra.end());
  specs.insert(specs.end(), kGeneralOptions.begin(), kGeneralOptions.end());
  specs.insert(specs.end(), method_specs.begin(), method_specs.end());

  Options options = given.resolve(specs, concat("method ", estimator.name));
  options.set("method", estimator.name);
  check_combinations(options);
  if (options.has("history")) check_takes_history(estimator);
  if (options.has("probability")) check_takes_probability(estimator);
  return {&estimator, options, options.only(method_specs), ReadingRules::from(options)};
}

void refuse_table_options(const Options& given) {
  const auto refuse = [](std::string_view option) {
    throw Error(concat("option ", option, " needs a table, and an aggregate reads none; use GROUP ",
                       "BY and the arguments, or select FROM the relation of the same name"));
  };
  for (const std::string_view option : kTableOptions) {
    if (given.has(option)) refuse(option);
  }
  if (layout_named(given.text("layout")) != SourceLayout::long_table) {
    refuse(concat("layout=", ascii_lower(given.text("layout"))));
  }
  if (ascii_lower(given.text("repeats")) == "latest") refuse("repeats=latest");
}

}  // namespace crowd
