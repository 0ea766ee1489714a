#include "core/ingest/common_problems.h"

#include <cmath>

#include "core/ingest/timestamp.h"

namespace crowd {

InputProblem missing_item_problem(std::uint64_t rows) {
  return {"missing_item", Severity::warning, rows, "",
          "rows without an item are skipped; fill the item in if they hold an answer"};
}

InputProblem missing_worker_problem(std::uint64_t rows) {
  return {"missing_worker", Severity::warning, rows, "",
          "votes without a worker are all kept, and are judged together as the worker NULL"};
}

InputProblem repeated_vote_problem(std::uint64_t extra_rows, const std::string& example,
                                   bool is_refused, std::string_view rules) {
  return {"repeated_vote", is_refused ? Severity::error : Severity::warning, extra_rows, example,
          concat("there are several rows from ", example, " (", counted(extra_rows, "repeat"),
                 " in all); ", is_refused ? "remove them, or choose" : "they count as set by",
                 " repeats=", rules)};
}

InputProblem unreadable_time_problem(const std::string& literal) {
  const std::string_view text = std::string_view(literal).substr(1, literal.size() - 2);
  const bool is_day_or_month_first = !std::isnan(time_of(text, DateOrder::day_first)) &&
                                     !std::isnan(time_of(text, DateOrder::month_first));
  return {"unreadable_time", Severity::error, 1, literal,
          concat("the time ", literal, " has no sure order; ",
                 is_day_or_month_first
                     ? "pass date_order=dmy if the day comes first, or date_order=mdy; or "
                     : "",
                 "give time= a column of numbers or of ISO 8601 text such as 2024-01-31 09:30:00")};
}

InputProblem gold_conflict_problem(const Value& item, const Value& answer, const Value& other) {
  return {"gold_conflict", Severity::error, 1, describe(item),
          concat("gold gives the item ", describe(item), " two answers, ", describe(answer),
                 " and ", describe(other), "; keep one")};
}

InputProblem gold_empty_problem() {
  return {"gold_empty", Severity::warning, 1, "",
          "the gold holds no usable answer, so the fit goes without"};
}

}  // namespace crowd
