#pragma once

#include <span>
#include <string_view>

#include "core/base/options.h"
#include "core/base/value.h"

// The options that mean the same for every kind of answer.
namespace crowd {

constexpr OptionSpec kKindOption =
    choice_option("kind", "", "classes|ratings|comparisons|tags|spans|boxes|text",
                  "The kind of answer, for a relation that serves several");
constexpr OptionSpec kMethodOption =
    plain_option("method", OptionType::text, "auto", "The estimator; crowd_methods lists them");
constexpr OptionSpec kItemOption =
    plain_option("item", OptionType::text, "",
                 "The source's item column, if its name is unusual; rowid numbers the rows");
constexpr OptionSpec kWorkerOption =
    plain_option("worker", OptionType::text, "",
                 "The source's worker column, if its name is unusual; none for anonymous votes");
constexpr OptionSpec kWorkersOption =
    plain_option("workers", OptionType::list, "", "The worker columns of a wide source");
constexpr OptionSpec kByOption =
    plain_option("by", OptionType::text, "", "Fit each value of this column on its own");
constexpr OptionSpec kMissingOption =
    plain_option("missing", OptionType::list, "", "Further labels that mean no answer");
constexpr OptionSpec kSkipItemsOption =
    plain_option("skip_items", OptionType::list, "", "Items to leave out, such as a row of totals");
constexpr OptionSpec kSkipWorkersOption =
    plain_option("skip_workers", OptionType::list, "", "Workers to leave out");
constexpr OptionSpec kCaseOption =
    choice_option("case", "", "fold|keep", "Whether labels that differ in case are one");
constexpr OptionSpec kWorkerCaseOption =
    choice_option("worker_case", "", "fold|keep", "Whether workers that differ in case are one");
constexpr OptionSpec kTimeOption = plain_option(
    "time", OptionType::text, "", "The column that orders the rows for repeats=latest");
constexpr OptionSpec kDateOrderOption = choice_option(
    "date_order", "", "dmy|mdy", "Whether 01/02/2024 starts with the day or the month");
constexpr OptionSpec kGoldColumnOption = plain_option(
    "gold_column", OptionType::text, "", "A column of the source that holds known answers");
constexpr OptionSpec kGoldUseOption =
    choice_option("gold_use", "pin", "pin|score",
                  "Fix the gold items and learn from them, or only measure against them");
constexpr OptionSpec kThreadsOption =
    integer_option("threads", "0", 0, 1024, "0 is one for small inputs and all cores for large");
constexpr OptionSpec kMaxMemoryOption =
    plain_option("max_memory", OptionType::size, "4GB", "Refuse a fit that would need more");
constexpr OptionSpec kProgressOption = plain_option(
    "progress", OptionType::flag, "off", "Draw a progress bar if standard error is a terminal");
constexpr OptionSpec kMethodsOption =
    plain_option("methods", OptionType::list, "",
                 "The methods to compare: names, quoted options that name a method, or all");

constexpr OptionSpec repeats_option(std::string_view default_value, std::string_view choices) {
  return choice_option("repeats", default_value, choices,
                       "How a worker's several rows on one item count");
}

// An options argument: text, or NULL for none.
Options parse_options(const Value& argument);

// Throws if resolved options contradict one another about the layout, the gold or the repeats.
void check_reading_options(const Options& options);

}  // namespace crowd
