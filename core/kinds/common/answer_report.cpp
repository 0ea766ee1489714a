// The frame of a report on any AnswerKind. The kind's own sections stand in its middle.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/problem_rows.h"
#include "core/report/captions.h"
#include "core/report/page.h"

namespace crowd {
namespace {

constexpr std::size_t kMostListedWorkers = 100;
constexpr std::size_t kMostListedGroups = 1000;
constexpr std::array kAnswerReportOptions = {kTitleOption, kNamesOption, kItemsOption};

class GroupNames final : public ReportNames {
 public:
  GroupNames(const AnswerGroup& group, const Captions& people, const Captions& texts)
      : group_(group), people_(people), texts_(texts) {}

  Html worker(WorkerId worker) const override {
    if (worker == group_.answers.anonymous) return Html("(no name)");
    return people_.name(group_.key.view(), group_.answers.workers[worker], kLongestName);
  }
  Html item(ItemId item) const override { return name_tag(display(group_.answers.items[item])); }
  Html caption(ItemId item) const override {
    return texts_.text_and_link(group_.key.view(), group_.answers.items[item]);
  }

 private:
  const AnswerGroup& group_;
  const Captions& people_;
  const Captions& texts_;
};

bool is_flagged(const WorkerRecord& worker) { return worker.flag != "ok" && worker.flag != "new"; }

Html measure_cell(const Measure& measure) {
  if (!measure.value) return number_cell(in_words(measure.name), "–");
  const double size = std::abs(*measure.value);
  const int decimals = size >= 100 ? 0 : 2;
  Html cell("<td class='n' data-label='", in_words(measure.name), "'>",
            format_fixed(*measure.value, decimals));
  if (measure.low && measure.high) {
    cell.add("<br><small>", format_fixed(*measure.low, decimals), " to ",
             format_fixed(*measure.high, decimals), "</small>");
  }
  return cell.add("</td>");
}

// The flagged first, and then the least accurate or the least weighty.
std::vector<WorkerId> worst_workers(std::span<const WorkerRecord> workers) {
  std::vector<WorkerId> order(workers.size());
  std::iota(order.begin(), order.end(), WorkerId{0});
  const auto listed = static_cast<std::ptrdiff_t>(std::min(order.size(), kMostListedWorkers));
  std::ranges::partial_sort(order, order.begin() + listed, {}, [&](WorkerId id) {
    const WorkerRecord& worker = workers[id];
    return std::tuple(!is_flagged(worker), worker.flag == "new",
                      worker.accuracy.value_or(worker.weight.value_or(HUGE_VAL)), id);
  });
  order.resize(static_cast<std::size_t>(listed));
  return order;
}

Html measures_section(const AnswerGroup& group, const ReportNames& names, Runtime& runtime) {
  const std::vector<WorkerRecord> workers = group.consensus->workers(runtime);
  const std::vector<Measure> measures = group.consensus->measures(runtime);
  std::vector<std::string_view> columns;
  Html headings("<th>Worker</th><th class='n'>Votes</th>");
  for (const Measure& measure : measures) {
    if (std::ranges::count(columns, measure.name) > 0) continue;
    columns.push_back(measure.name);
    std::string words = in_words(measure.name);
    words[0] = static_cast<char>(words[0] - 'a' + 'A');
    headings.add("<th class='n'>", words, "</th>");
  }
  Html rows;
  for (const WorkerId id : worst_workers(workers)) {
    rows.add("<tr><td class='key'>", names.worker(id), "</td>",
             number_cell("Votes", with_commas(workers[id].votes)));
    const auto own = std::ranges::equal_range(measures, id, {}, &Measure::worker);
    for (const std::string_view column : columns) {
      const auto found = std::ranges::find(own, column, &Measure::name);
      rows.add(measure_cell(found != own.end() ? *found : Measure{id, column, {}}));
    }
    const std::string_view tone = is_flagged(workers[id]) ? "bad" : "plain";
    rows.add("<td>", workers[id].flag == "ok" ? Html() : badge(workers[id].flag, tone),
             "</td></tr>");
  }
  Html lead("From <code>crowd_measures</code>, with 95% intervals; the weakest first.");
  if (workers.size() > kMostListedWorkers) {
    lead.add(" The first ", kMostListedWorkers, " of ", with_commas(workers.size()), ".");
  }
  return section("Workers", lead, stacking_table(headings.add("<th>Flag</th>"), rows));
}

Html group_sections(const AnswerGroup& group, std::span<const ItemId> disputed,
                    const ReportNames& names, const Options& options, Runtime& runtime) {
  const Answers& answers = group.answers;
  if (group.panel->votes == 0) {
    return Html("<p>There are no votes.</p>", problems_section(answers.problems));
  }
  const auto relation = std::ranges::find(group.kind.relations, "crowd_agreement", &Relation::name);
  const Options with_defaults = Options().resolve((*relation)->options, "").merge(options);
  const std::vector<Agreement> agreement = group.panel->agreement(with_defaults, runtime);
  Html tiles;
  if (!answers.items[answers.items.size() - 1].is_null()) {
    tiles.add(tile("Items", with_commas(answers.items.size())));
  }
  const bool has_workers = !answers.anonymous || answers.workers.size() > 1;
  tiles.add(tile("Votes", with_commas(static_cast<std::size_t>(group.panel->votes))),
            tile("Workers", has_workers ? with_commas(answers.workers.size()) : "–"));
  const auto alpha = std::ranges::find(agreement, "alpha", &Agreement::metric);
  if (alpha != agreement.end()) {
    tiles.add(tile("Agreement α", alpha->value ? format_fixed(*alpha->value, 2) : "–"));
  }
  std::vector<std::string> notes = group.consensus->notes;
  if (!group.consensus->converged) notes.push_back(unconverged_note(group.consensus->iterations));
  return Html("<dl class='tiles'>", tiles, "</dl>", problems_section(answers.problems),
              group.consensus->sections(disputed, names, options, runtime),
              has_workers ? measures_section(group, names, runtime) : Html(),
              agreement_section(agreement), notes_section(notes));
}

Html group_name(const AnswerGroup& group) {
  return group.key.view().is_null() ? Html("(blank)") : name_tag(display(group.key.view()));
}

// The first `with_parts` link to their parts.
Html groups_section(std::span<const AnswerGroup* const> groups, std::size_t with_parts,
                    std::string_view by) {
  Html rows;
  for (std::size_t at = 0; at < std::min(groups.size(), kMostListedGroups); ++at) {
    const AnswerGroup& group = *groups[at];
    const Html name = group_name(group);
    rows.add("<tr><td class='key'>",
             at < with_parts ? Html("<a href='#group-", at + 1, "'>", name, "</a>") : name, "</td>",
             number_cell("Votes", with_commas(static_cast<std::size_t>(group.panel->votes))),
             number_cell("Workers", with_commas(group.answers.workers.size())),
             number_cell("Problems", with_commas(group.answers.problems.size())), "</tr>");
  }
  Html lead(amount(groups.size(), "group"), ", each fitted on its own.");
  if (with_parts < groups.size()) {
    lead.add(" The first ", with_commas(with_parts),
             " have a part below. Filter the source to report on the others.");
  }
  return section("Groups", lead,
                 stacking_table(Html("<th>", name_tag(by),
                                     "</th><th class='n'>Votes</th><th class='n'>Workers</th>"
                                     "<th class='n'>Problems</th>"),
                                rows));
}

}  // namespace

constinit const Relation kAnswerReport{
    .name = "crowd_report", .columns = {}, .options = kAnswerReportOptions, .open = nullptr};

std::string write_answer_report(const Analysis& analysis, const SourceTable& source,
                                std::string_view source_name, Runtime& runtime) {
  const Options& options = analysis.options;
  Captions people(source, CaptionTable::names, options,
                  case_rule_named(options.text("worker_case")));
  Captions texts(source, CaptionTable::items, options, CaseRule::keep);
  std::vector<const AnswerGroup*> groups;
  std::vector<std::vector<ItemId>> disputed;
  for (const auto& result : analysis.groups) {
    const auto& group = *groups.emplace_back(&dynamic_cast<const AnswerGroup&>(*result));
    if (groups.size() > kMostParts) continue;
    for (std::size_t worker = 0; people.given() && worker < group.answers.workers.size();
         ++worker) {
      runtime.poll(32);
      people.want(group.key.view(), group.answers.workers[worker]);
    }
    for (const ItemId item : disputed.emplace_back(group.consensus->disputed_items(runtime))) {
      texts.want(group.key.view(), group.answers.items[item]);
    }
  }
  InputProblems problems = groups.empty() ? InputProblems() : *groups.front()->source_problems;
  people.read(problems, runtime);
  texts.read(problems, runtime);

  const std::string_view by = options.text("by");
  Html parts;
  std::size_t written = 0;
  for (; written < disputed.size() && parts.markup().size() < kRoomForParts; ++written) {
    const AnswerGroup& group = *groups[written];
    parts.add("<article>");
    if (!by.empty()) parts.add(part_heading(concat("group-", written + 1), by, group_name(group)));
    naming_group(options, group, [&] {
      const GroupNames names(group, people, texts);
      parts.add(group_sections(group, disputed[written], names, options, runtime), "</article>\n");
    });
  }
  Html body;
  if (groups.empty()) body.add("<p>There are no votes.</p>");
  if (!by.empty() && !groups.empty()) body.add(groups_section(groups, written, by));
  return whole_page(options, source_name, body.add(problems_section(problems), parts));
}

}  // namespace crowd
