#include <algorithm>

#include "core/base/text.h"
#include "core/kinds/classes/report/sections.h"

namespace crowd {
namespace {

// Krippendorff's least alpha for tentative conclusions.
constexpr double kTentativeAlpha = 0.667;
constexpr std::size_t kMostNamed = 5;

template <class Detail>
Html point(std::string_view claim, const Detail& detail) {
  return Html("<li><strong>", claim, "</strong> ", detail, "</li>");
}

Html flagged_workers(const ReportSubject& subject, const Findings& findings) {
  std::vector<std::string> kinds;
  std::size_t workers = 0;
  double votes = 0;
  for (const WorkerFlag flag : {WorkerFlag::random, WorkerFlag::constant, WorkerFlag::inverted}) {
    const std::size_t before = workers;
    for (const WorkerQuality& worker : findings.workers) {
      if (worker.flag != flag) continue;
      ++workers;
      votes += worker.votes;
    }
    if (workers > before)
      kinds.push_back(concat(with_commas(workers - before), ' ', flag_name(flag)));
  }
  if (workers == 0) return Html();
  return point(
      amount(workers, "worker") + " flagged:",
      Html(first_names(subject, findings.flagged, kMostNamed), " (", join(kinds), "), with ",
           percent(votes / static_cast<double>(subject.votes.size()), 1), " of the votes."));
}

Html clone_pairs(const ReportSubject& subject, const Findings& findings) {
  if (findings.clone_pairs == 0) return Html();
  const WorkerPair& worst = findings.worst_pairs.front();
  return point(amount(findings.clone_pairs, "pair") + " of clones:",
               Html(subject.worker_name(worst.first), " and ", subject.worker_name(worst.second),
                    findings.clone_pairs > 1 ? Html(", for one,") : Html(),
                    " agree almost always, also when wrong."));
}

Html calibration_warning(std::span<const Prediction> held_out) {
  if (held_out.size() < 50) return Html();
  double confidence = 0;
  for (const Prediction& prediction : held_out) confidence += prediction.confidence;
  confidence /= static_cast<double>(held_out.size());
  const LabelScores scores = score_labels(held_out);
  if (confidence < std::max(scores.accuracy_high, scores.accuracy + 0.05)) return Html();
  return point("Confidence runs high:",
               concat("it averages ", percent(confidence), " on the gold items, of which ",
                      percent(scores.accuracy), " are right."));
}

}  // namespace

Html headline_figures(const ReportSubject& subject, const Findings& findings) {
  const Votes& votes = subject.votes;
  const auto alpha = findings.alpha.value;
  Html tiles("<dl class='tiles'>",
             tile("Items", with_commas(votes.items() + subject.unanswered_items)),
             tile("Votes", with_commas(votes.size())),
             tile("Workers", subject.has_workers() ? with_commas(votes.workers()) : "–"),
             tile("Classes", with_commas(votes.classes())),
             tile("Agreement α", alpha ? format_fixed(*alpha, 2) : "–"));
  if (!subject.held_out.empty()) {
    tiles.add(tile("Right on gold", percent(score_labels(subject.held_out).accuracy, 1)));
  }
  return tiles.add("</dl>");
}

Html attention_section(const ReportSubject& subject, const Findings& findings) {
  Html points;
  if (const auto count = std::ranges::count_if(subject.problems, is_warning); count > 0) {
    points.add(
        point(amount(static_cast<std::size_t>(count), "problem"), "in the input, listed below."));
  }
  points.add(flagged_workers(subject, findings));
  points.add(clone_pairs(subject, findings));
  if (findings.doubtful_items > 0) {
    points.add(point(amount(findings.doubtful_items, "item"),
                     concat('(', percent(findings.doubtful_share, 1), ") labelled with less than ",
                            percent(Findings::kDoubtfulConfidence), " confidence.")));
  }
  if (subject.unanswered_items > 0) {
    points.add(point(amount(subject.unanswered_items, "item"), "without any vote."));
  }
  const Agreement& alpha = findings.alpha;
  if (alpha.items == 0) {
    points.add(point("No item has two votes,", "so the workers cannot check one another."));
  } else if (alpha.value && *alpha.value < kTentativeAlpha) {
    points.add(point("Workers often disagree:",
                     concat("alpha is ", format_fixed(*alpha.value, 2), ", below the customary ",
                            kTentativeAlpha, ", so one vote alone is not dependable.")));
  }
  points.add(calibration_warning(subject.held_out));
  for (const auto& warning : subject.warnings)
    points.add("<li>", sentence(warning.advice), "</li>");
  if (points.empty()) points.add("<li>Nothing stands out.</li>");
  return section("What needs attention", Html(), Html("<ul>", points, "</ul>"));
}

}  // namespace crowd
