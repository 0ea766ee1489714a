#include "core/kinds/classes/report/report.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "core/kinds/classes/report/group_overview.h"
#include "core/kinds/classes/report/sections.h"
#include "core/kinds/classes/report/style.h"

namespace crowd {
namespace {

constexpr std::size_t kLongestTitle = 200;
constexpr std::size_t kMostParts = 200;
// The overview and the problems that belong to no group take the rest of 2 MB.
constexpr std::size_t kRoomForParts = 1'250'000;

// The sections of one fit, in their order on the page.
Html sections_of(const ReportSubject& subject, const Findings& findings, const Options& options,
                 Runtime& runtime) {
  return Html(headline_figures(subject, findings), attention_section(subject, findings),
              problems_section(subject.problems), "<div class='pair'>",
              classes_section(subject, findings), confidence_section(findings), "</div>",
              decision_sections(subject, findings, options, runtime),
              workers_section(subject, findings), confusion_section(subject, findings, runtime),
              pairs_section(subject, findings), review_section(subject, findings),
              calibration_section(subject), agreement_section(subject, runtime),
              notes_section(subject));
}

Html page_heading(std::string_view title, const GroupedData& inputs) {
  return Html("<h1 id='top'>", name_tag(title, kLongestTitle),
              "</h1><p class='lead'>Label quality report. Consensus by method <code>",
              inputs.options.text("method"), "</code>.</p>");
}

Html part_heading(const GroupReport& part, std::string_view by) {
  return Html("<h1 class='part' id='", part.anchor(), "'>", name_tag(by), ": ", part.name(),
              "</h1><p class='back'><a href='#top'>All groups</a></p>");
}

// Gives a part to each group in turn, until one finds no room.
void write_parts(std::span<GroupReport* const> groups, const Options& options, Runtime& runtime) {
  std::size_t bytes = 0;
  for (GroupReport* const group : groups) {
    runtime.poll();
    ReportSubject& subject = group->subject;
    Html part = options.has("by") ? part_heading(*group, options.text("by")) : Html();
    naming_group(options, subject.group, [&] {
      if (!group->findings) {
        part.add("<p>There are no votes.</p>", problems_section(subject.problems));
        return;
      }
      subject.predict_gold(options, runtime);
      part.add(sections_of(subject, *group->findings, options, runtime));
    });
    bytes += part.markup().size();
    if (bytes > kRoomForParts && group != groups.front()) return;
    group->part = Html("<article>", part, "</article>\n");
  }
}

std::string whole_page(std::string_view title, const Html& body) {
  return Html(
             "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
             "<meta name='viewport' content='width=device-width,initial-scale=1'>"
             "<meta http-equiv='x-dns-prefetch-control' content='off'>"
             "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
             "style-src 'unsafe-inline'\"><title>",
             title, "</title><style>", kReportStyle, "</style></head><body><main>\n", body,
             "<footer>Made by sqlite-crowd.</footer></main></body></html>\n")
      .markup();
}

}  // namespace

std::string write_report(const GroupedData& inputs, const SourceTable& source,
                         std::string_view source_name, Runtime& runtime) {
  const Options& options = inputs.options;
  InputProblems problems = inputs.problems;
  Captions names(source, CaptionTable::names, options, inputs.request.rules.worker_case);
  Captions items(source, CaptionTable::items, options, CaseRule::keep);
  for (const Group& group : inputs.groups) {
    for (std::size_t worker = 0; names.given() && worker < group.data.workers.size(); ++worker) {
      runtime.poll(32);
      names.want(group.key.view(), group.data.workers[worker]);
    }
  }
  names.read(problems, runtime);

  std::deque<GroupReport> reports;
  for (const Group& group : inputs.groups) {
    runtime.poll();
    naming_group(options, group, [&] {
      GroupReport& report = reports.emplace_back(
          reports.size() + 1, ReportSubject(group, options, names, items, runtime));
      if (group.data.votes.items() > 0) report.findings.emplace(report.subject, runtime);
    });
  }
  std::vector<GroupReport*> groups;
  groups.reserve(reports.size());
  for (GroupReport& report : reports) groups.push_back(&report);
  sort_worst_first(groups);

  // Only now is it known which items are shown, and one scan serves all the groups.
  const auto with_parts = std::span(groups).first(std::min(groups.size(), kMostParts));
  for (const GroupReport* const report : with_parts) {
    if (!report->findings) continue;
    const Group& group = report->subject.group;
    for (const ReviewEntry& entry : report->findings->to_review) {
      items.want(group.key.view(), group.data.items[entry.item]);
    }
  }
  items.read(problems, runtime);

  const bool grouped = options.has("by");
  if (!grouped) {
    InputProblems& own = reports.front().subject.problems;
    own.insert(own.end(), problems.begin(), problems.end());
    problems.clear();
  }
  write_parts(with_parts, options, runtime);

  const bool titled = options.has("title");
  const std::string_view title = titled ? options.text("title") : source_name;
  Html body = page_heading(title, inputs);
  if (groups.empty()) body.add("<p>There are no votes.</p>");
  if (grouped && !groups.empty()) body.add(group_overview(groups, options.text("by")));
  body.add(problems_section(problems));
  for (const GroupReport* const report : groups) body.add(report->part);
  return whole_page(shortened(title, kLongestTitle) + (titled ? "" : ": label quality report"),
                    body);
}

}  // namespace crowd
