#include "core/report/page.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/report/style.h"

namespace crowd {
namespace {

constexpr std::size_t kLongestTitle = 200;
constexpr std::size_t kMostProblems = 30;
constexpr std::size_t kLongestExample = 120;
constexpr std::size_t kMostNotes = 10;

}  // namespace

std::string whole_page(const Options& options, std::string_view source_name, const Html& body) {
  const bool titled = options.has("title");
  const std::string_view title = titled ? options.text("title") : source_name;
  return Html(
             "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
             "<meta name='viewport' content='width=device-width,initial-scale=1'>"
             "<meta http-equiv='x-dns-prefetch-control' content='off'>"
             "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
             "style-src 'unsafe-inline'\"><title>",
             shortened(title, kLongestTitle) + (titled ? "" : ": label quality report"),
             "</title><style>", kReportStyle, "</style></head><body><main>\n<h1 id='top'>",
             name_tag(title, kLongestTitle),
             "</h1><p class='lead'>Label quality report. Consensus by method <code>",
             options.text("method"), "</code>.</p>", body,
             "<footer>Made by sqlite-crowd.</footer></main></body></html>\n")
      .markup();
}

Html part_heading(std::string_view anchor, std::string_view by, const Html& name) {
  return Html("<h1 class='part' id='", anchor, "'>", name_tag(by), ": ", name,
              "</h1><p class='back'><a href='#top'>All groups</a></p>");
}

Html tile(std::string_view name, std::string_view value) {
  return Html("<div><dt>", name, "</dt><dd>", value, "</dd></div>");
}

Html notes_section(std::span<const std::string> notes) {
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

Html agreement_section(std::span<const Agreement> metrics) {
  if (metrics.empty()) return Html();
  Html rows;
  for (const Agreement& result : metrics) {
    rows.add("<tr><td class='key'>", result.metric, "</td><td class='n'>",
             result.value ? format_fixed(*result.value, 3) : "–", "</td>",
             number_cell("95% interval", result.low ? concat(format_fixed(*result.low, 3), " to ",
                                                             format_fixed(*result.high, 3))
                                                    : "–"),
             "<td>", result.note, "</td></tr>");
  }
  return section(
      "Agreement",
      Html("Over ", amount(metrics.front().items, "item"),
           " with two votes or more. 1 is full agreement; for all but raw, 0 is chance."),
      stacking_table(Html("<th>Metric</th><th class='n'>Value</th><th class='n'>95% interval</th>"
                          "<th>Meaning</th>"),
                     rows));
}

}  // namespace crowd
