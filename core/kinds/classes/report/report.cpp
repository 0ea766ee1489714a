#include "core/kinds/classes/report/report.h"

#include "core/kinds/classes/report/sections.h"
#include "core/kinds/classes/report/style.h"

namespace crowd {

void Report::add(const ReportSubject& subject, Runtime& runtime) {
  ++added_;
  articles_.add("<article><h1>", name_tag(subject.title),
                "</h1><p class='lead'>Label quality report. ");
  if (subject.votes.items() == 0) {
    articles_.add("There are no votes.</p>", problems_section(subject.problems), "</article>\n");
    return;
  }
  const Findings findings(subject, runtime);
  articles_.add("Consensus by method <code>", subject.method, "</code>.</p>",
                headline_figures(subject, findings), attention_section(subject, findings),
                problems_section(subject.problems), "<div class='pair'>",
                classes_section(subject, findings), confidence_section(subject, findings), "</div>",
                workers_section(subject, findings), confusion_section(subject, findings, runtime),
                pairs_section(subject, findings), review_section(subject, findings),
                calibration_section(subject), agreement_section(findings), notes_section(subject),
                "</article>\n");
}

// No fit takes more than half a megabyte.
bool Report::has_room() const { return articles_.markup().size() < 1'400'000; }

std::string Report::page(std::size_t fits, std::span<const InputProblem> problems) const {
  Html page(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
      "<meta name='viewport' content='width=device-width,initial-scale=1'>"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
      "style-src 'unsafe-inline'\"><title>",
      shortened(title_, 60), ": label quality report</title><style>", kReportStyle,
      "</style></head><body><main>\n", problems_section(problems), articles_);
  if (fits == 0) page.add("<h1>", name_tag(title_), "</h1><p>There are no votes.</p>");
  if (fits > added_) {
    page.add(section("Left out", Html(),
                     Html("<p>There was no room for ", amount(fits - added_, "more group"),
                          ". Filter the source to report on them.</p>")));
  }
  return page.add("<footer>Made by sqlite-crowd.</footer></main></body></html>\n").markup();
}

}  // namespace crowd
