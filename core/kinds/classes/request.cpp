#include "core/kinds/classes/request.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/registry.h"

namespace crowd {
namespace {

using enum OptionType;

constexpr std::array kGeneralOptions = {
    plain_option("method", text, "auto", "The estimator; crowd_methods lists them"),
    plain_option("item", text, "",
                 "The source's item column, if its name is unusual; rowid numbers the rows"),
    plain_option("worker", text, "",
                 "The source's worker column, if its name is unusual; none for anonymous votes"),
    plain_option("label", text, "", "The source's label column, if its name is unusual"),
    choice_option("layout", "long", "long|wide|counts|transposed",
                  "One row per vote, or one column per worker, per class or per item"),
    plain_option("workers", list, "", "The worker columns of a wide source"),
    plain_option("by", text, "", "Fit each value of this column on its own"),
    plain_option("classes", list, "", "The allowed classes, in order; other labels are skipped"),
    plain_option("missing", list, "", "Further labels that mean no answer"),
    plain_option("skip_items", list, "", "Items to leave out, such as a row of totals"),
    plain_option("skip_workers", list, "", "Workers to leave out"),
    choice_option("case", "", "fold|keep", "Whether labels that differ in case are one"),
    choice_option("worker_case", "", "fold|keep", "Whether workers that differ in case are one"),
    choice_option("repeats", "most_frequent", "most_frequent|all|latest|error",
                  "How a worker's several rows on one item count"),
    plain_option("time", text, "", "The column that orders the rows for repeats=latest"),
    choice_option("date_order", "", "dmy|mdy",
                  "Whether 01/02/2024 starts with the day or the month"),
    plain_option("gold", text, "", "A table or view of known answers: item and label"),
    plain_option("gold_column", text, "", "A column of the source that holds known answers"),
    choice_option("gold_use", "pin", "pin|score",
                  "Fix the gold items and learn from them, or only measure against them"),
    choice_option("gold_sample", "unknown", "unknown|random|picked",
                  "Whether the gold is a random sample, or holds corrections and doubtful items"),
    plain_option("reference", list, "",
                 "Workers who define the truth: their consensus is the gold on their items"),
    plain_option("history", text, "",
                 "A model, or a table like worker_confusion, with the workers' earlier counts"),
    plain_option("model", text, "", "Label the source with this model's parameters, without a fit"),
    plain_option("sparse", flag, "off",
                 "Leave out rows of worker_confusion and crowd_posterior that hold no evidence"),
    integer_option("threads", "0", 0, 1024, "0 is one for small inputs and all cores for large"),
    plain_option("max_memory", size, "4GB", "Refuse a fit that would need more"),
    plain_option("progress", flag, "off", "Draw a progress bar if standard error is a terminal"),
};

constexpr std::array<std::string_view, 13> kTableOptions = {
    "skip_items", "skip_workers", "date_order", "item",        "worker",  "label", "workers",
    "by",         "time",         "gold",       "gold_column", "history", "model"};

void check_sheet_options(const Options& options) {
  const std::string_view layout = options.text("layout");
  const auto refuse = [&](std::initializer_list<std::string_view> names, std::string_view shape) {
    for (const std::string_view name : names) {
      if (!options.has(name)) continue;
      throw Error(
          concat("option ", name, " does not go with layout=", layout, ", which has ", shape));
    }
  };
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
  const bool wide = options.text("layout") == "wide";
  if (wide && (options.has("worker") || options.has("label"))) {
    throw Error("a wide source has no worker or label column; name its columns with workers=[...]");
  }
  if (!wide && options.has("workers")) {
    throw Error(
        "option workers lists the columns of a wide source; add layout=wide, or name the "
        "worker column with worker=");
  }
  if (options.has("gold") && options.has("gold_column")) {
    throw Error("gold and gold_column are both given; keep one");
  }
  if (options.has("model") && options.has("history")) {
    throw Error("model labels without a fit, and history goes into a fit; keep one");
  }
  if (options.has("time") != (options.text("repeats") == "latest")) {
    throw Error("repeats=latest and time=COLUMN go together; give both or neither");
  }
}

}  // namespace

std::span<const OptionSpec> general_options() { return kGeneralOptions; }

Options parse_options(const Value& argument) {
  if (argument.is_null()) return {};
  if (argument.is_text()) return Options::parse(argument.bytes());
  throw Error(
      concat("the options must be text such as 'method=majority', not ", describe(argument)));
}

Request Request::resolve(const Options& given, std::span<const OptionSpec> extra) {
  const Estimator& estimator = find_estimator(given.has("method") ? given.text("method") : "auto");
  const std::vector<OptionSpec> method_specs = option_specs(estimator);
  std::vector<OptionSpec> specs(extra.begin(), extra.end());
  specs.insert(specs.end(), kGeneralOptions.begin(), kGeneralOptions.end());
  specs.insert(specs.end(), method_specs.begin(), method_specs.end());

  Options options = given.resolve(specs, concat("method ", estimator.name));
  options.set("method", estimator.name);
  check_combinations(options);
  if (options.has("history")) check_takes_history(estimator);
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
