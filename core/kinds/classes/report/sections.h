#pragma once

#include "core/kinds/classes/report/findings.h"
#include "core/report/page.h"

// The parts of a report. One that has nothing to show is empty.
namespace crowd {

// overview.cpp
Html headline_figures(const ReportSubject& subject, const Findings& findings);
Html attention_section(const ReportSubject& subject, const Findings& findings);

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
