#include "core/kinds/classes/report/report.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "core/kinds/classes/report/group_overview.h"
#include "core/kinds/classes/report/sections.h"

namespace crowd {
namespace {

// The sections of one fit, in their order on the page.
Html sections_of(const ReportSubject& subject, const Findings& findings, const Options& options,
                 Runtime& runtime) {
  return Html(headline_figures(subject, findings), attention_section(subject, findings),
              problems_section(subject.problems), "<div class='pair'>",
              classes_section(subject, findings), confidence_section(findings), "</div>",
              decision_sections(subject, findings, options, runtime),
              workers_section(subject, findings), confusion_section(subject, findings, runtime),
              pairs_section(subject, findings), review_section(subject, findings),
              calibration_section(subject),
              agreement_section(measure_agreement(subject.votes, subject.agreement, runtime)),
              notes_section(subject.fit.notes));
}

// Gives a part to each group in turn, until one finds no room.
void write_parts(std::span<GroupReport* const> groups, const Options& options, Runtime& runtime) {
  std::size_t bytes = 0;
  for (GroupReport* const group : groups) {
    runtime.poll();
    ReportSubject& subject = group->subject;
    Html part = options.has("by") ? part_heading(group->anchor(), options.text("by"), group->name())
                                  : Html();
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

}  // namespace

std::string write_report(const Analysis& analysis, const SourceTable& source,
                         std::string_view source_name, Runtime& runtime) {
  const Options& options = analysis.options;
  std::vector<std::reference_wrapper<const Group>> fitted;
  fitted.reserve(analysis.groups.size());
  for (const auto& result : analysis.groups)
    fitted.emplace_back(dynamic_cast<const Group&>(*result));
  const auto of_source = fitted.empty() ? nullptr : fitted.front().get().data.source_problems;
  InputProblems problems = of_source ? *of_source : InputProblems();
  Captions names(source, CaptionTable::names, options,
                 case_rule_named(options.text("worker_case")));
  Captions items(source, CaptionTable::items, options, CaseRule::keep);
  for (const Group& group : fitted) {
    for (std::size_t worker = 0; names.given() && worker < group.data.workers.size(); ++worker) {
      runtime.poll(32);
      names.want(group.key.view(), group.data.workers[worker]);
    }
  }
  names.read(problems, runtime);

  std::deque<GroupReport> reports;
  for (const Group& group : fitted) {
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

  Html body;
  if (groups.empty()) body.add("<p>There are no votes.</p>");
  if (grouped && !groups.empty()) body.add(group_overview(groups, options.text("by")));
  body.add(problems_section(problems));
  for (const GroupReport* const report : groups) body.add(report->part);
  return whole_page(options, source_name, body);
}

}  // namespace crowd
