#pragma once

#include "core/kinds/classes/report/findings.h"
#include "core/kinds/classes/report/html.h"

// The parts of a report. One that has nothing to show is empty.
namespace crowd {

inline bool is_warning(const InputProblem& problem) {
  return problem.severity == Severity::warning;
}

// overview.cpp
Html headline_figures(const ReportSubject& subject, const Findings& findings);
Html attention_section(const ReportSubject& subject, const Findings& findings);
Html notes_section(const ReportSubject& subject);
Html problems_section(std::span<const InputProblem> problems);
Html agreement_section(const ReportSubject& subject, Runtime& runtime);

// label_sections.cpp
Html classes_section(const ReportSubject& subject, const Findings& findings);
Html confidence_section(const Findings& findings);
Html review_section(const ReportSubject& subject, const Findings& findings);
Html calibration_section(const ReportSubject& subject);

// decision_sections.cpp. With pins it takes one more fit.
Html decision_sections(const ReportSubject& subject, const Findings& findings,
                       const Options& options, Runtime& runtime);

// worker_list.cpp
Html workers_section(const ReportSubject& subject, const Findings& findings);
// "Ann, Bo and 3 more".
Html first_names(const ReportSubject& subject, std::span<const WorkerId> workers, std::size_t most);

// worker_sections.cpp
Html confusion_section(const ReportSubject& subject, const Findings& findings, Runtime& runtime);
Html pairs_section(const ReportSubject& subject, const Findings& findings);

}  // namespace crowd
