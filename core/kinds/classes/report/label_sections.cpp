#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/kinds/classes/report/sections.h"
#include "core/report/charts.h"

namespace crowd {
namespace {

constexpr std::size_t kMostListedClasses = 12;
constexpr std::size_t kMostAnswers = 4;

// "cat ×3  dog ×1", the commonest first.
Html answers_on(const ReportSubject& subject, ItemId item) {
  std::map<ClassId, std::size_t> counts;
  for (const Vote& vote : subject.votes.on(item)) ++counts[vote.label];
  std::vector<std::pair<ClassId, std::size_t>> answers(counts.begin(), counts.end());
  std::ranges::stable_sort(answers, std::greater(),
                           [](const auto& answer) { return answer.second; });
  Html html;
  for (std::size_t at = 0; at < std::min(answers.size(), kMostAnswers); ++at) {
    html.add("<span class='vote'>", name_tag(subject.class_name(answers[at].first)), " <small>×",
             with_commas(answers[at].second), "</small></span> ");
  }
  if (answers.size() > kMostAnswers) {
    html.add("<small>+", with_commas(answers.size() - kMostAnswers), " more</small>");
  }
  return html;
}

}  // namespace

Html classes_section(const ReportSubject& subject, const Findings& findings) {
  const Votes& votes = subject.votes;
  std::vector<ClassId> shown = findings.commonest_classes;
  const auto most = static_cast<double>(findings.items_by_class[shown.front()]);
  shown.resize(std::min(shown.size(), kMostListedClasses));
  const bool complete = shown.size() == votes.classes();
  if (complete && votes.ordered()) std::ranges::sort(shown);
  const std::vector<std::uint32_t> votes_by_class = votes.count_by_class();
  Html rows;
  for (const ClassId label : shown) {
    const auto items = static_cast<double>(findings.items_by_class[label]);
    rows.add("<tr><td>", name_tag(subject.class_name(label)), "</td><td class='n'>",
             with_commas(votes_by_class[label]), "</td><td class='n'>",
             with_commas(findings.items_by_class[label]), "</td><td class='n'>",
             percent(items / votes.items(), complete ? 0 : 1), "</td><td class='wide'>",
             share_bar(items / most), "</td></tr>");
  }
  Html lead("The votes for each class, and the items that got it.");
  if (!complete)
    lead.add(" The ", shown.size(), " commonest of ", with_commas(votes.classes()), ".");
  return section("Classes", lead,
                 table(Html("<th>Class</th><th class='n'>Votes</th><th class='n'>Items</th>"
                            "<th class='n'>Share</th><th></th>"),
                       rows));
}

Html confidence_section(const Findings& findings) {
  return section(
      "Confidence",
      Html(percent(1 - findings.doubtful_share, 1), " of the labels have a confidence of ",
           percent(Findings::kDoubtfulConfidence), " or more."),
      histogram(findings.items_by_confidence, "confidence", "item"));
}

Html review_section(const ReportSubject& subject, const Findings& findings) {
  Html rows;
  for (const auto& [item, reason, ask] : findings.to_review) {
    const Verdict verdict = subject.fit.posterior.verdict(item);
    const Html caption = subject.item_caption(item);
    rows.add(caption.empty() ? Html("<tr>") : Html("<tr class='captioned'>"), "<td class='key'>",
             subject.item_name(item), "</td><td data-label='Label'>",
             name_tag(subject.class_name(verdict.label)), "</td>",
             number_cell("Confidence", percent(verdict.confidence)), "<td data-label='Votes'>",
             answers_on(subject, item), "</td><td>",
             badge(in_words(reason_name(*reason)),
                   *reason <= Reason::overruled_majority ? "warn" : "plain"),
             "</td><td data-label='Ask'>", ask ? subject.worker_name(*ask) : Html("–"),
             "</td></tr>");
    if (!caption.empty()) rows.add("<tr><td class='caption' colspan='6'>", caption, "</td></tr>");
  }
  if (rows.empty()) return Html();
  return section(
      "Review queue",
      Html("The labels likeliest to be wrong (", findings.to_review.size(), " of ",
           with_commas(subject.votes.items()),
           "), and a reliable worker to ask who has not seen the item, if there is one. "
           "<code>crowd_review</code> ranks them all."),
      stacking_table(Html("<th>Item</th><th>Label</th><th class='n'>Confidence</th><th>Votes</th>"
                          "<th>Reason</th><th>Ask</th>"),
                     rows));
}

Html calibration_section(const ReportSubject& subject) {
  if (subject.held_out.empty()) return Html();
  const LabelScores scores = score_labels(subject.held_out);
  // A bin of a few items shows only noise.
  const std::vector<CalibrationBin> bins = calibration_bins(
      subject.held_out, std::clamp<std::size_t>(scores.gold_items / 15, 1, kDefaultBins));
  Html rows;
  for (const CalibrationBin& bin : bins) {
    rows.add("<tr><td class='n'>", percent(bin.confidence, 1), "</td><td class='n'>",
             percent(bin.accuracy, 1), "</td><td class='n'>", with_commas(bin.gold_items),
             "</td></tr>");
  }
  return section(
      "Calibration",
      Html("Of ", amount(scores.gold_items, "gold item"),
           ", each labelled by a fit that did not see its answer, ", percent(scores.accuracy, 1),
           " are right (95% interval ", percent(scores.accuracy_low, 1), " to ",
           percent(scores.accuracy_high, 1), "). Confidence misses accuracy by ",
           format_fixed(100 * expected_calibration_error(bins), 1),
           " points on average; below the dashed line it is too high."),
      Html("<div class='pair beside'>", reliability_diagram(bins),
           table(Html("<th class='n'>Mean confidence</th><th class='n'>Right</th>"
                      "<th class='n'>Gold items</th>"),
                 rows),
           "</div>"));
}

}  // namespace crowd
