#pragma once

#include "core/kinds/classes/report/findings.h"
#include "core/kinds/classes/report/html.h"

// The parts of a report. One that has nothing to show is empty.
namespace crowd {

// overview.cpp
Html headline_figures(const ReportSubject& subject, const Findings& findings);
Html attention_section(const ReportSubject& subject, const Findings& findings);
Html notes_section(const ReportSubject& subject);
Html problems_section(std::span<const InputProblem> problems);
Html agreement_section(const Findings& findings);

// label_sections.cpp
Html classes_section(const ReportSubject& subject, const Findings& findings);
Html confidence_section(const ReportSubject& subject, const Findings& findings);
Html review_section(const ReportSubject& subject, const Findings& findings);
Html calibration_section(const ReportSubject& subject);

// worker_sections.cpp
Html workers_section(const ReportSubject& subject, const Findings& findings);
Html confusion_section(const ReportSubject& subject, const Findings& findings, Runtime& runtime);
Html pairs_section(const ReportSubject& subject, const Findings& findings);

}  // namespace crowd
