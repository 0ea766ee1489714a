// crowd_alt_test: one row per worker outside the reference, with whether it can replace a person.

#include <array>

#include "core/base/text.h"
#include "core/kinds/classes/decisions/alt_test.h"
#include "core/kinds/classes/quality/agreement_options.h"
#include "core/kinds/classes/result.h"
#include "core/kinds/common/decisions/options.h"

namespace crowd::crowd_alt_test_table {
namespace {

constexpr std::array<ColumnSpec, 7> kColumns = {{
    {"worker", ColumnKind::worker},
    {"people"},
    {"beaten"},
    {"advantage"},
    {"epsilon"},
    {"passed"},
    {"notes"},
}};

constexpr std::array kOptions = {
    real_option("epsilon", "", 0, 1,
                "The lead in wins that a person may have, since the candidate costs less"),
    choice_option("scale", "nominal", "nominal|interval",
                  "Whether labels are close only when equal, or by their distance as numbers"),
    kPerOption, kLevelOption};

void check_options(const Options& options) {
  if (options.list("reference").size() < 2) {
    throw Error(
        "each person is compared with the others, so name two people or more, and better three, "
        "as in reference=[ann, bo, cy]");
  }
  if (!options.has("epsilon")) {
    throw Error(
        "say what lead a person may have over a cheaper judge, as in epsilon=0.1; the test's "
        "authors suggest 0.1 for crowd workers, 0.15 for trained people and 0.2 for experts");
  }
}

std::string notes_on(const AltTestResult& result, const Options& options) {
  const std::string shared =
      concat(kFewestSharedItems, " items with this worker and another person",
             options.has("per") ? " in one part" : "");
  if (result.people == 0) {
    return concat("no test: no person shares ", shared, "; have them label more of the same items");
  }
  std::vector<std::string> notes;
  const AltTestOutcome& outcome = result.outcome;
  if (outcome.parts > 1) {
    notes.push_back(concat("it passes in ", outcome.parts_passed, " of ", outcome.parts, " parts"));
  }
  if (outcome.passes() && !result.without_allowance.passes()) {
    notes.emplace_back("it passes only with the allowance epsilon");
  }
  if (result.skipped > 0) {
    notes.push_back(concat("left out ", result.skipped, result.skipped == 1 ? " person" : " people",
                           " who shared fewer than ", shared));
  }
  if (result.people < 3) notes.emplace_back("the test is meant for three people or more");
  return join(notes, "; ");
}

std::unique_ptr<Rows> open(const Query& query) {
  const Options& options = query.options;
  check_options(options);
  const Dataset& data = group_of(query).data;
  const std::vector<double> numbers = agreement_request(data, options, "nominal").numbers;
  const AltTestRequest request{options.real("epsilon"), options.real("level"), numbers};
  const std::vector<AltTestResult> results = alt_test(data, request, query.runtime);
  if (results.empty() && !data.workers.empty() && !options.has("by")) {
    throw Error("every worker is in the reference; take the ones to test out of that list");
  }
  auto rows = std::make_unique<ListedRows>();
  for (const AltTestResult& result : results) {
    query.runtime.poll(100);
    const bool tested = result.people > 0;
    rows->add({data.workers[result.worker], result.people, tested ? result.outcome.beaten : Value(),
               result.advantage, request.epsilon, tested ? result.outcome.passes() : Value(),
               Value::text_or_null(notes_on(result, options))});
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_alt_test",
                                         .columns = kColumns,
                                         .options = kOptions,
                                         .input = Input::votes,
                                         .open = open};

}  // namespace crowd::crowd_alt_test_table
