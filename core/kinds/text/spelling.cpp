#include "core/kinds/text/spelling.h"

#include <algorithm>
#include <array>

#include "core/kinds/text/words.h"

namespace crowd::text {
namespace {

// An answer as it was written.
class Written {
 public:
  explicit Written(const Value& cell) {
    std::string scratch;
    text_ = text_of(cell, scratch);
    split_words(text_, kMostWords, places_);
  }

  std::string_view text() const { return text_; }
  std::size_t words() const { return places_.size(); }
  std::string_view word(std::size_t at) const { return places_[at].in(text_); }
  bool needs_space(std::size_t at) const { return places_[at].needs_space; }
  // What stands before word `at`, or after the last if that is words().
  std::string_view before(std::size_t at) const {
    const std::size_t begin = at > 0 ? places_[at - 1].end : 0;
    const std::size_t end = at < words() ? places_[at].begin : text_.size();
    return std::string_view(text_).substr(begin, end - begin);
  }
  // As in [inaudible].
  bool is_bracketed(std::size_t at) const {
    const std::string_view opening = before(at);
    return (opening.ends_with('[') || opening.ends_with('(') || opening.ends_with('{')) &&
           before(at + 1).find_first_of("])}") != std::string_view::npos;
  }

 private:
  std::string text_;
  std::vector<WordPlace> places_;
};

constexpr auto kPairedMarks = std::to_array<std::array<std::string_view, 2>>({
    {"(", ")"},
    {"[", "]"},
    {"{", "}"},
    {"\"", "\""},
    {"\xE2\x80\x9C", "\xE2\x80\x9D"},  // Curly quotes
    {"\xC2\xAB", "\xC2\xBB"},          // Guillemets
    {"\xE3\x80\x8C", "\xE3\x80\x8D"},  // Corner brackets
    {"\xEF\xBC\x88", "\xEF\xBC\x89"},  // Full-width parentheses
});

bool is_ascii_word(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

std::string without_unmatched(std::string_view text, std::string_view open,
                              std::string_view close) {
  std::vector<std::size_t> unmatched;
  std::size_t waiting = 0;  // So many at the end of `unmatched` are opening marks.
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != open[0] && text[at] != close[0]) continue;
    const bool closes = text.substr(at).starts_with(close);
    if (closes && waiting > 0) {
      unmatched.pop_back();
      --waiting;
    } else if (const bool opens = text.substr(at).starts_with(open); opens || closes) {
      unmatched.push_back(at);
      waiting += opens ? 1 : 0;
    }
  }
  std::string out;
  std::size_t copied = 0;
  for (const std::size_t at : unmatched) {
    out += text.substr(copied, at - copied);
    copied = at + open.size();
    if (!out.empty() && copied < text.size() && is_ascii_word(out.back()) &&
        is_ascii_word(text[copied]))
      out += ' ';
  }
  return out.append(text.substr(copied));
}

class Composer {
 public:
  using Entry = Slots::Entry;

  Composer(const Transcripts& transcripts, ItemId item, std::span<const Slots::Winner> winners,
           std::span<const double> weights, Runtime& runtime)
      : first_(transcripts.rows().starts[item]), winners_(winners), runtime_(runtime) {
    for (const std::uint32_t row : transcripts.rows().of(item)) {
      runtime.poll(32 * transcripts.words(row).size());
      written_.emplace_back(transcripts.cell(row));
      merits_.emplace_back(-std::ssize(transcripts.words(row)),
                           weights[transcripts.rows().workers[row]]);
    }
    for (const Slots::Winner& winner : winners) add_merits(winner);
  }

  std::string run() const {
    std::string out;
    const Entry* previous = nullptr;
    for (std::size_t at = 0; at < winners_.size(); ++at) {
      const Entry* source = word_source(at);
      out += previous != nullptr ? between(at, *previous, *source) : opening();
      out += written(*source).word(source->position);
      previous = source;
    }
    out += closing();
    // A quote or a bracket may have lost its partner with the word that this stood beside.
    const std::string_view main =
        written_[static_cast<std::size_t>(std::ranges::max_element(merits_) - merits_.begin())]
            .text();
    for (const auto& [open, close] : kPairedMarks) {
      if (out.find(open) == std::string::npos && out.find(close) == std::string::npos) continue;
      if (without_unmatched(main, open, close) == main) out = without_unmatched(out, open, close);
    }
    return out;
  }

 private:
  // A row gains for facing the slot, for having its word, and for spelling that as most do.
  void add_merits(const Slots::Winner& winner) {
    runtime_.poll(32 * winner.entries.size());
    const auto spelling = [&](const Entry& one) { return written(one).word(one.position); };
    std::string_view usual;
    std::size_t lead = 0;
    for (const Entry& entry : winner.entries) {
      if (entry.word != winner.word) continue;
      if (lead == 0) usual = spelling(entry);
      spelling(entry) == usual ? ++lead : --lead;
    }
    const auto have = std::ranges::count(winner.entries, winner.word, &Entry::word);
    const auto spell = std::ranges::count(winner.entries, usual, spelling);
    for (const Entry& entry : winner.entries) {
      const bool is_usual = 2 * spell <= have || spelling(entry) == usual;
      merits_[entry.row - first_].first += entry.word != winner.word ? 1 : is_usual ? 2 : 0;
    }
  }

  template <class Accepts>
  const Entry* best(const Slots::Winner& slot, const Accepts& accepts) const {
    runtime_.poll(8 * slot.entries.size());
    const Entry* found = nullptr;
    for (const Entry& entry : slot.entries) {
      if (found != nullptr && merits_[entry.row - first_] <= merits_[found->row - first_]) continue;
      if (accepts(entry)) found = &entry;
    }
    return found;
  }

  const Written& written(const Entry& entry) const { return written_[entry.row - first_]; }

  // A word that opens one text may have a capital for that reason alone.
  const Entry* word_source(std::size_t at) const {
    const Slots::Winner& winner = winners_[at];
    const Entry* source = best(winner, [&](const Entry& one) {
      return one.word == winner.word && (one.position == 0) == (at == 0);
    });
    if (source != nullptr) return source;
    return best(winner, [&](const Entry& one) { return one.word == winner.word; });
  }

  // The brackets around an outvoted word go with it.
  bool lends_marks(const Slots::Winner& slot, const Entry& entry) const {
    return entry.word == slot.word || !written(entry).is_bracketed(entry.position);
  }

  std::string_view opening() const {
    const Entry* source = best(winners_.front(), [&](const Entry& one) {
      return one.position == 0 && lends_marks(winners_.front(), one);
    });
    return source != nullptr ? written(*source).before(0) : "";
  }

  std::string_view closing() const {
    const Entry* source = best(winners_.back(), [&](const Entry& one) {
      return one.position + 1 == written(one).words() && lends_marks(winners_.back(), one);
    });
    if (source == nullptr) source = word_source(winners_.size() - 1);
    return written(*source).before(written(*source).words());
  }

  // What goes before winner `at`, whose word is `right`.
  std::string_view between(std::size_t at, const Entry& left, const Entry& right) const {
    const std::span<const Entry> earlier = winners_[at - 1].entries;
    const Entry* source = best(winners_[at], [&](const Entry& one) {
      const auto same = std::ranges::lower_bound(earlier, one.row, {}, &Entry::row);
      return same != earlier.end() && same->row == one.row && same->position + 1 == one.position &&
             lends_marks(winners_[at - 1], *same) && lends_marks(winners_[at], one);
    });
    std::string_view text;
    if (source != nullptr) {
      text = written(*source).before(source->position);
    } else if (right.position > 0) {
      text = written(right).before(right.position);
    } else if (left.position + 1 < written(left).words()) {
      text = written(left).before(left.position + 1);
    }
    const bool would_fuse = text.empty() && written(left).needs_space(left.position) &&
                            written(right).needs_space(right.position);
    return would_fuse ? " " : text;
  }

  std::uint32_t first_;
  std::span<const Slots::Winner> winners_;
  Runtime& runtime_;
  // By row from first_. A merit is higher the fewer edits lead to the result, and then by weight.
  std::vector<std::pair<std::ptrdiff_t, double>> merits_;
  std::vector<Written> written_;
};

bool is_all_capitals(const Value& cell) {
  return cell.is_text() &&
         std::ranges::none_of(cell.bytes(), [](char c) { return c >= 'a' && c <= 'z'; }) &&
         std::ranges::any_of(cell.bytes(), [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

std::optional<std::uint32_t> row_with_words(const Transcripts& transcripts, ItemId item,
                                            Words words, std::span<const double> weights,
                                            Aligner& aligner) {
  constexpr std::size_t kMostComparedSpellings = 8;
  constexpr std::size_t kMostComparedLetters = 2000;
  struct Spelling {
    std::uint32_t row;
    int uses;
    double weight;
  };
  std::vector<Spelling> spellings;
  for (const std::uint32_t row : transcripts.rows().of(item)) {
    if (!std::ranges::equal(transcripts.words(row), words)) continue;
    spellings.push_back({row, 1, weights[transcripts.rows().workers[row]]});
  }
  if (spellings.empty()) return std::nullopt;
  std::ranges::sort(spellings, {}, [&](const Spelling& one) {
    return std::pair(transcripts.cell_id(one.row), one.row);
  });
  std::size_t last = 0;
  for (const Spelling& next : std::span(spellings).subspan(1)) {
    if (transcripts.cell_id(next.row) == transcripts.cell_id(spellings[last].row)) {
      ++spellings[last].uses;
      spellings[last].weight += next.weight;
    } else {
      spellings[++last] = next;
    }
  }
  spellings.resize(last + 1);
  std::ranges::sort(spellings, {}, [&](const Spelling& one) {
    return std::tuple(-one.uses, is_all_capitals(transcripts.cell(one.row)), -one.weight,
                      transcripts.cell_id(one.row));
  });
  if (spellings.size() == 1 || spellings[0].uses > spellings[1].uses) return spellings[0].row;

  // No spelling leads, so the one that is nearest to the item's answers by its letters is taken.
  std::erase_if(spellings, [most = spellings[0].uses](const auto& one) { return one.uses < most; });
  spellings.resize(std::min(spellings.size(), kMostComparedSpellings));
  IdLists letters;
  std::string scratch;
  const auto add_letters = [&](std::uint32_t row) {
    append_letters(text_of(transcripts.cell(row), scratch), kMostComparedLetters, letters.ids);
    letters.end_list();
  };
  for (const Spelling& spelling : spellings) add_letters(spelling.row);
  const auto own = transcripts.rows().of(item);
  const std::size_t others = std::min<std::size_t>(own.size(), kMostComparedSpellings);
  for (std::uint32_t at = 0; at < others; ++at) add_letters(own.front() + at);
  std::pair<std::uint32_t, std::size_t> best{~std::uint32_t{0}, 0};
  for (std::size_t one = 0; one < spellings.size(); ++one) {
    std::uint32_t sum = 0;
    for (std::size_t other = 0; other < others; ++other) {
      sum += aligner.distance(letters[one], letters[spellings.size() + other]);
    }
    best = std::min(best, {sum, one});
  }
  return spellings[best.second].row;
}

std::string compose_text(const Transcripts& transcripts, ItemId item,
                         std::span<const Slots::Winner> winners, std::span<const double> weights,
                         Runtime& runtime) {
  return Composer(transcripts, item, winners, weights, runtime).run();
}

}  // namespace crowd::text
