#include "core/kinds/common/problem_rows.h"

#include <array>
#include <map>

#include "core/base/unicode.h"

namespace crowd {

std::unique_ptr<Rows> problem_rows(const InputProblems& problems) {
  constexpr std::array<std::string_view, 3> kSeverities = {"note", "warning", "error"};
  auto rows = std::make_unique<ListedRows>();
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const InputProblem& problem : problems) {
      if (problem.severity != severity) continue;
      // A cure may spell out a name that is not UTF-8.
      rows->add({problem.name, kSeverities[static_cast<std::size_t>(severity)], problem.count,
                 Value::text_or_null(valid_utf8(problem.example)), valid_utf8(problem.advice)});
    }
  }
  return rows;
}

std::string summary_notes(std::vector<std::string> notes, const InputProblems* of_source,
                          const InputProblems& of_group) {
  std::map<std::string_view, std::uint64_t> counts;
  std::vector<std::string> misreadings;
  const auto add = [&](const InputProblems& problems) {
    for (const InputProblem& problem : problems) {
      if (problem.is_misreading && !counts.contains(problem.name)) {
        (problem.severity == Severity::note ? notes : misreadings)
            .push_back(valid_utf8(problem.advice));
      }
      if (problem.severity != Severity::note) counts[problem.name] += problem.count;
    }
  };
  if (of_source != nullptr) add(*of_source);
  add(of_group);
  notes.insert(notes.begin(), misreadings.begin(), misreadings.end());
  std::vector<std::string> warnings;
  warnings.reserve(counts.size());
  for (const auto& [name, count] : counts) warnings.push_back(concat(name, " (", count, ')'));
  if (!warnings.empty()) notes.push_back("see crowd_check for " + join(warnings));
  return join(notes, "; ");
}

std::string unconverged_note(std::int64_t iterations) {
  return concat("stopped after ", counted(static_cast<std::uint64_t>(iterations), "round"),
                " without converging");
}

}  // namespace crowd
