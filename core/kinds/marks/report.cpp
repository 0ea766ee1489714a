#include "core/kinds/marks/report.h"

#include <algorithm>

#include "core/kinds/marks/figures.h"
#include "core/report/captions.h"
#include "core/report/charts.h"

namespace crowd::marks {
namespace {

constexpr std::size_t kMostDisputedItems = 6;
constexpr std::size_t kMostListedLabels = 12;

// Of the workers' marks and the consensus's marks for each worker, the share without a match.
// A few more are imagined that do match, so that one stray mark is no great dispute.
double dispute(const MarkTable& table, const Estimate& estimate, ItemId item) {
  constexpr double kImagined = 10;
  const double people = table.sheets.count(item);
  if (people < 2) return 0;
  const auto& at = table.marks.starts.at;
  double marks = at[table.sheets.at[item + 1]] - at[table.sheets.at[item]];
  double matched = 0;
  for (const std::uint32_t result : estimate.marks.starts.of(item)) {
    marks += people;
    matched += 2.0 * estimate.support[result].agreeing;
  }
  return (marks - matched) / (marks + kImagined);
}

Html labels_table(const MarkTable& table, const Estimate& estimate, Runtime& runtime) {
  struct Counts {
    NameId label = 0;
    std::size_t drawn = 0;
    std::size_t kept = 0;
    double confidence = 0;
  };
  const ValueList& labels = table.answers.dictionaries[0];
  std::vector<Counts> counts(labels.size() + 1);
  const auto counts_of = [&](const Mark& mark) -> Counts& {
    runtime.poll(1);
    Counts& own = counts[std::min<std::size_t>(mark.label, labels.size())];
    own.label = mark.label;
    return own;
  };
  for (const Mark& mark : table.marks.all) ++counts_of(mark).drawn;
  for (std::size_t at = 0; at < estimate.support.size(); ++at) {
    Counts& own = counts_of(estimate.marks.all[at]);
    ++own.kept;
    own.confidence += estimate.support[at].confidence;
  }
  std::erase_if(counts, [](const Counts& own) { return own.drawn + own.kept == 0; });
  const std::size_t listed = std::min(counts.size(), kMostListedLabels);
  std::ranges::partial_sort(counts, counts.begin() + static_cast<std::ptrdiff_t>(listed), {},
                            [](const Counts& own) { return std::pair(~own.kept, own.label); });
  Html rows;
  for (const Counts& own : std::span(counts).first(listed)) {
    rows.add(
        "<tr><td class='key'>", table.is_boxes ? Html() : swatch(own.label),
        own.label == kNoName ? Html("(no label)") : name_tag(display(labels[own.label])), "</td>",
        number_cell("Drawn", with_commas(own.drawn)), number_cell("Kept", with_commas(own.kept)),
        number_cell("Confidence",
                    own.kept > 0 ? percent(own.confidence / static_cast<double>(own.kept)) : "–"),
        "</tr>");
  }
  if (listed < counts.size()) {
    rows.add("<tr><td class='gap' colspan='4'>", amount(counts.size() - listed, "more label"),
             "</td></tr>");
  }
  return stacking_table(Html("<th>Label</th><th class='n'>Drawn</th><th class='n'>Kept</th>"
                             "<th class='n'>Confidence</th>"),
                        rows);
}

Html consensus_section(const MarkTable& table, const Estimate& estimate, Runtime& runtime) {
  if (table.marks.all.empty() && estimate.support.empty()) {
    return section("Consensus", Html("Nobody marked anything."), Html());
  }
  std::array<std::size_t, 10> bins{};
  for (const Support& support : estimate.support) {
    ++bins[std::min(static_cast<std::size_t>(support.confidence * bins.size()), bins.size() - 1)];
  }
  return section(
      "Consensus",
      Html("The workers drew ", amount(table.marks.all.size(), "mark"), ", from which <code>crowd_",
           table.nouns(), "</code> makes ", with_commas(estimate.support.size()), "."),
      Html("<div class='pair beside'><div>", labels_table(table, estimate, runtime), "</div>",
           estimate.support.empty() ? Html() : histogram(bins, "Confidence", "mark"), "</div>"));
}

}  // namespace

std::vector<ItemId> most_disputed_items(const MarkTable& table, const Estimate& estimate,
                                        Runtime& runtime) {
  std::vector<std::pair<double, ItemId>> ranked;
  for (ItemId item = 0; item < table.items(); ++item) {
    runtime.poll(8 + estimate.marks.starts.count(item));
    if (const double share = dispute(table, estimate, item); share > 0)
      ranked.emplace_back(-share, item);
  }
  const std::size_t count = std::min(ranked.size(), kMostDisputedItems);
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<ItemId> items;
  for (const auto& [share, item] : std::span(ranked).first(count)) items.push_back(item);
  return items;
}

Html report_sections(const MarkTable& table, const Estimate& estimate,
                     std::span<const ItemId> disputed, const ReportNames& names, Runtime& runtime) {
  Html sections = consensus_section(table, estimate, runtime);
  if (disputed.empty()) return sections;
  Html figures;
  for (const ItemId item : disputed) {
    runtime.poll();
    figures.add("<figure class='marks'><div><b>Item ", names.item(item), "</b> <small>",
                amount(table.sheets.count(item), "worker"), ", ",
                amount(estimate.marks.starts.count(item), "mark"), " kept</small></div>");
    if (const Html caption = names.caption(item); !caption.empty()) {
      figures.add("<div class='caption'>", caption, "</div>");
    }
    figures.add(table.is_boxes ? box_overlay(table, estimate, item, names)
                               : span_rows(table, estimate, item, names, runtime),
                "</figure>");
  }
  const Html lead = table.is_boxes
                        ? Html("Each worker's boxes in a colour, over the shaded consensus.")
                        : Html(
                              "Each worker's spans in a row, above the consensus. The edges are "
                              "evenly spaced, so lengths are not to scale.");
  return sections.add(
      section("Most disputed items", lead,
              table.is_boxes ? Html("<div class='pair'>", figures, "</div>") : figures));
}

}  // namespace crowd::marks
