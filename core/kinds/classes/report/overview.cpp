#include <algorithm>

#include "core/base/text.h"
#include "core/kinds/classes/report/sections.h"

namespace crowd {
namespace {

constexpr std::size_t kMostProblems = 30;
constexpr std::size_t kMostNotes = 10;
// Krippendorff's least alpha for tentative conclusions.
constexpr double kTentativeAlpha = 0.667;
constexpr std::size_t kMostNamed = 5;
constexpr std::size_t kLongestExample = 120;

Html tile(std::string_view name, std::string_view value) {
  return Html("<div><dt>", name, "</dt><dd>", value, "</dd></div>");
}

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

Html notes_section(const ReportSubject& subject) {
  const std::span<const std::string> notes = subject.fit.notes;
  if (notes.empty()) return Html();
  Html items;
  for (const std::string& note : notes.first(std::min(notes.size(), kMostNotes))) {
    items.add("<li>", shortened(note, kLongestSentence), "</li>");
  }
  return section("Notes on the fit",
                 Html("What the method chose, from <code>crowd_summary</code>."),
                 Html("<ul>", items, "</ul>"));
}

Html problems_section(std::span<const InputProblem> problems) {
  if (problems.empty()) return Html();
  Html rows;
  for (std::size_t at = 0; at < std::min(problems.size(), kMostProblems); ++at) {
    const InputProblem& problem = problems[at];
    rows.add("<tr><td>", badge(problem.name, is_warning(problem) ? "warn" : "plain"), "</td>",
             number_cell("Count", with_commas(problem.count)), "<td>",
             shortened(problem.example, kLongestExample), "</td><td>",
             shortened(problem.advice, kLongestSentence), "</td></tr>");
  }
  Html lead("What was skipped, merged or doubted.");
  if (problems.size() > kMostProblems) {
    lead.add(" The first ", kMostProblems, " of ", with_commas(problems.size()),
             "; <code>crowd_check</code> has the rest.");
  }
  return section(
      "Input problems", lead,
      stacking_table(
          Html("<th>Problem</th><th class='n'>Count</th><th>Example</th><th>Advice</th>"), rows));
}

Html agreement_section(const ReportSubject& subject, Runtime& runtime) {
  const auto agreement = measure_agreement(subject.votes, subject.agreement, runtime);
  Html rows;
  for (std::size_t metric = 0; metric < agreement.size(); ++metric) {
    const Agreement& result = agreement[metric];
    rows.add("<tr><td class='key'>", kMetricNames[metric], "</td><td class='n'>",
             result.value ? format_fixed(*result.value, 3) : "–", "</td>",
             number_cell("95% interval", result.low ? concat(format_fixed(*result.low, 3), " to ",
                                                             format_fixed(*result.high, 3))
                                                    : "–"),
             "<td>", result.note, "</td></tr>");
  }
  return section(
      "Agreement",
      Html("Over ", amount(agreement.front().items, "item"),
           " with two votes or more. 1 is full agreement; for all but raw, 0 is chance."),
      stacking_table(Html("<th>Metric</th><th class='n'>Value</th><th class='n'>95% interval</th>"
                          "<th>Meaning</th>"),
                     rows));
}

}  // namespace crowd
