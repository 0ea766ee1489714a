#include "core/kinds/classes/report/group_overview.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/base/text.h"
#include "core/kinds/classes/report/sections.h"
#include "core/report/charts.h"

namespace crowd {
namespace {

// In a longer list, a reader would have to search for the worst.
constexpr std::size_t kMostInKeyOrder = 20;
constexpr std::size_t kMostCompared = 1000;
constexpr std::size_t kRoomForComparison = 550'000;
constexpr std::size_t kMostBadges = 3;
// Groups are often named by a title and a question, and differ only at the end.
constexpr std::size_t kLongestGroupName = 200;

bool has_part(const GroupReport* group) { return !group->part.empty(); }

Html warning_badges(const GroupReport& group) {
  std::vector<std::string_view> names;
  const auto add = [&](std::string_view name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  if (!group.findings) add("no_votes");
  if (group.findings && group.findings->clone_pairs > 0) add("clones");
  for (const auto& warning : group.subject.warnings) add(warning.name);
  for (const InputProblem& problem : group.subject.problems) {
    if (is_warning(problem)) add(problem.name);
  }
  Html badges;
  for (std::size_t at = 0; at < std::min(names.size(), kMostBadges); ++at) {
    badges.add(badge(in_words(names[at]), "warn"), " ");
  }
  if (names.size() > kMostBadges) badges.add("<small>+", names.size() - kMostBadges, "</small>");
  return badges;
}

// The bar of doubtful items is full at the share `largest`.
Html comparison_row(const GroupReport& group, double largest) {
  const ReportSubject& subject = group.subject;
  const Html name = group.name();
  Html row(
      "<tr><td class='key'>",
      has_part(&group) ? Html("<a href='#", group.anchor(), "'>", name, "</a>") : name, "</td>",
      number_cell("Items", with_commas(subject.group.data.items.size())),
      number_cell("Votes", with_commas(subject.votes.size())),
      number_cell("Workers", subject.has_workers() ? with_commas(subject.votes.workers()) : "–"));
  if (!group.findings)
    return row.add("<td colspan='4'></td><td>", warning_badges(group), "</td></tr>");
  const Findings& findings = *group.findings;
  row.add(number_cell("α", findings.alpha.value ? format_fixed(*findings.alpha.value, 2) : "–"),
          number_cell("Doubtful", percent(findings.doubtful_share, 1)), "<td class='slim'>",
          share_bar(findings.doubtful_share / largest), "</td><td>");
  if (!findings.flagged.empty()) {
    row.add(badge(with_commas(findings.flagged.size()) + " flagged", "bad"), " ",
            first_names(subject, findings.flagged, 2));
  }
  return row.add("</td><td>", warning_badges(group), "</td></tr>");
}

}  // namespace

Html GroupReport::name() const {
  const Value key = subject.group.key.view();
  return key.is_null() ? Html("(blank)") : name_tag(display(key), kLongestGroupName);
}

void sort_worst_first(std::span<GroupReport*> groups) {
  std::ranges::stable_sort(groups, std::greater(), [](const GroupReport* group) {
    if (!group->findings) return std::tuple(-1.0, std::size_t{0}, 0.0);
    const Findings& findings = *group->findings;
    return std::tuple(findings.doubtful_share, findings.flagged.size(),
                      -findings.alpha.value.value_or(1));
  });
}

Html group_overview(std::span<GroupReport*> groups, std::string_view by) {
  const auto parts = static_cast<std::size_t>(std::ranges::count_if(groups, has_part));
  const bool in_key_order = parts == groups.size() && parts <= kMostInKeyOrder;
  const auto& worst = groups.front()->findings;
  const double largest = std::max(0.1, worst ? worst->doubtful_share : 0);
  if (in_key_order) std::ranges::sort(groups, {}, &GroupReport::number);
  Html rows;
  std::size_t listed = 0;
  while (listed < std::min(groups.size(), kMostCompared) &&
         rows.markup().size() < kRoomForComparison) {
    rows.add(comparison_row(*groups[listed++], largest));
  }
  Html lead(amount(groups.size(), "group"), ", each fitted on its own",
            in_key_order ? "" : std::string_view(", the most doubtful first"),
            ". An item is doubtful if its label has less than ",
            percent(Findings::kDoubtfulConfidence), " confidence.");
  if (listed < groups.size()) {
    lead.add(" The table leaves out the ", with_commas(groups.size() - listed), " least doubtful.");
  }
  if (parts < groups.size()) {
    lead.add(" The first ", with_commas(parts), " have a part below; there was no room for ",
             amount(groups.size() - parts, "more group"), ". Filter the source to report on them.");
  }
  return section("Groups", lead,
                 stacking_table(Html("<th>", name_tag(by),
                                     "</th><th class='n'>Items</th><th class='n'>Votes</th>"
                                     "<th class='n'>Workers</th><th class='n'>Agreement α</th>"
                                     "<th class='n'>Doubtful</th><th></th><th>Flagged workers</th>"
                                     "<th>Warnings</th>"),
                                rows));
}

}  // namespace crowd
