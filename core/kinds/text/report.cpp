#include "core/kinds/text/report.h"

#include <algorithm>
#include <array>

#include "core/kinds/text/words.h"
#include "core/report/charts.h"

namespace crowd::text {
namespace {

constexpr std::size_t kMostShownItems = 12;
constexpr std::size_t kMostShownAnswers = 10;
constexpr std::size_t kMostShownWords = 120;
constexpr std::size_t kRoomForItems = 200'000;

// Of a long text, the words that are shown begin a little before word `focus` of the result.
Html marked_text(const Value& cell, Words words, Words result, std::size_t focus,
                 Aligner& aligner) {
  constexpr std::size_t kLongestPiece = 40;
  std::string scratch;
  const std::string_view text = text_of(cell, scratch);
  std::vector<WordPlace> spelled;
  split_words(text, kMostWords, spelled);
  const std::span<const Place> places = aligner.align_by_spelling(words, result);
  const std::size_t count = std::min(spelled.size(), words.size());
  const auto at_focus =
      static_cast<std::size_t>(std::ranges::lower_bound(places, 2 * focus) - places.begin());
  const std::size_t first = count > kMostShownWords ? std::min(at_focus, count - 1) : 0;
  const std::size_t last = std::min(count, first + kMostShownWords);
  Html out;
  if (first > 0) out.add("… ");
  std::size_t shown = first > 0 ? spelled[first].begin : 0;
  std::size_t expected = first > 0 ? places[first] / 2 : 0;  // The result's next word.
  for (std::size_t at = first; at < last; ++at) {
    out.add(shortened(text.substr(shown, spelled[at].begin - shown), kLongestPiece));
    const std::size_t faced = places[at] / 2;
    if (faced > expected) out.add("<i class='lack'></i>");
    const std::string word = shortened(spelled[at].in(text), kLongestPiece);
    const bool is_same = is_at_word(places[at]) && result[faced] == words[at];
    is_same ? out.add(word) : out.add("<mark>", word, "</mark>");
    expected = faced + (is_at_word(places[at]) ? 1 : 0);
    shown = spelled[at].end;
  }
  if (last < count) return out.add(" …");
  if (expected < result.size()) out.add("<i class='lack'></i>");
  return out.add(shortened(text.substr(shown), kLongestPiece));
}

Html text_row(const Html& name, const Html& text) {
  return Html("<dt>", name, "</dt><dd dir='auto'>", text, "</dd>");
}

Html disputed_text(const Transcripts& transcripts, const TextFit& fit, ItemId item,
                   const ReportNames& names, Aligner& aligner) {
  constexpr std::size_t kLeadingWords = 10;
  const auto own = transcripts.rows().of(item);
  const std::size_t shown = std::min<std::size_t>(own.size(), kMostShownAnswers);
  const Words result = fit.words[item];
  std::size_t focus = result.size();
  for (const std::uint32_t row : own) {
    const auto differs = std::ranges::mismatch(result, transcripts.words(row)).in1;
    focus = std::min(focus, static_cast<std::size_t>(differs - result.begin()));
  }
  focus -= std::min(focus, kLeadingWords);
  const Html agreed = marked_text(fit.items[item].text.view(), result, result, focus, aligner);
  Html rows = text_row(Html("<b>Result</b>"), Html("<b>", agreed, "</b>"));
  for (std::uint32_t row = own.front(); row < own.front() + shown; ++row) {
    rows.add(text_row(
        names.worker(transcripts.rows().workers[row]),
        marked_text(transcripts.cell(row), transcripts.words(row), result, focus, aligner)));
  }
  Html heading("<p><b>", names.item(item), "</b> <small>support ",
               percent(fit.items[item].support));
  if (shown < own.size()) heading.add("; ", shown, " of ", amount(own.size(), "answer"));
  return Html("<div class='texts'>", heading, "</small></p>", names.caption(item), "<dl>", rows,
              "</dl></div>");
}

}  // namespace

std::vector<ItemId> most_disputed_texts(const Transcripts& transcripts, const TextFit& fit,
                                        bool pins_gold, Runtime& runtime) {
  std::vector<ItemId> items;
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    runtime.poll(1);
    if (fit.items[item].agreeing == transcripts.rows().of(item).size()) continue;
    if (!pins_gold || !transcripts.has_gold(item)) items.push_back(item);
  }
  const std::size_t shown = std::min(items.size(), kMostShownItems);
  std::ranges::partial_sort(items, items.begin() + static_cast<std::ptrdiff_t>(shown), {},
                            [&](ItemId item) { return std::pair(fit.items[item].support, item); });
  items.resize(shown);
  return items;
}

Html text_sections(const Transcripts& transcripts, const TextFit& fit,
                   std::span<const ItemId> disputed, const ReportNames& names, Runtime& runtime) {
  std::array<std::size_t, 20> counts{};
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    if (!transcripts.rows().has(item)) continue;
    const auto bin = static_cast<std::size_t>(fit.items[item].support * counts.size());
    ++counts[std::min(bin, counts.size() - 1)];
  }
  Html out = section("Support",
                     Html("From <code>crowd_text</code>: the share of its answers' words that "
                          "agree with each result."),
                     histogram(counts, "Support", "item"));
  if (disputed.empty()) return out;
  Aligner aligner(transcripts, runtime);
  Html items;
  for (const ItemId item : disputed) {
    const Html next = disputed_text(transcripts, fit, item, names, aligner);
    if (items.markup().size() + next.markup().size() < kRoomForItems) items.add(next);
  }
  return out.add(section("Most disputed items",
                         Html("Words that <mark>differ</mark> from the result are marked, and "
                              "<i class='lack'></i> stands where some are left out."),
                         items));
}

}  // namespace crowd::text
