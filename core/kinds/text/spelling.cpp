#include "core/kinds/text/spelling.h"

#include <algorithm>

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

  std::size_t words() const { return places_.size(); }
  std::string_view word(std::size_t at) const { return places_[at].in(text_); }
  bool needs_space(std::size_t at) const { return places_[at].needs_space; }
  // What stands before word `at`, or after the last if that is words().
  std::string_view before(std::size_t at) const {
    const std::size_t begin = at > 0 ? places_[at - 1].end : 0;
    const std::size_t end = at < words() ? places_[at].begin : text_.size();
    return std::string_view(text_).substr(begin, end - begin);
  }

 private:
  std::string text_;
  std::vector<WordPlace> places_;
};

class Composer {
 public:
  using Entry = Slots::Entry;

  Composer(const Transcripts& transcripts, ItemId item, std::span<const Slots::Winner> winners,
           std::span<const double> weights)
      : transcripts_(transcripts),
        first_(transcripts.rows().starts[item]),
        winners_(winners),
        written_(transcripts.rows().of(item).size()) {
    for (const std::uint32_t row : transcripts.rows().of(item)) {
      merits_.emplace_back(-std::ssize(transcripts.words(row)),
                           weights[transcripts.rows().workers[row]]);
    }
    for (const Slots::Winner& winner : winners) {
      for (const Entry& entry : winner.entries) {
        merits_[entry.row - first_].first += entry.word == winner.word ? 2 : 1;
      }
    }
  }

  std::string run() {
    std::string out;
    const Entry* previous = nullptr;
    for (std::size_t at = 0; at < winners_.size(); ++at) {
      const Slots::Winner& winner = winners_[at];
      const Entry* source = best(winner, [&](const Entry& one) { return one.word == winner.word; });
      out += previous != nullptr ? between(at, *previous, *source) : opening();
      out += written(*source).word(source->position);
      previous = source;
    }
    return out.append(closing());
  }

 private:
  template <class Accepts>
  const Entry* best(const Slots::Winner& slot, const Accepts& accepts) const {
    const Entry* found = nullptr;
    for (const Entry& entry : slot.entries) {
      if (found != nullptr && merits_[entry.row - first_] <= merits_[found->row - first_]) continue;
      if (accepts(entry)) found = &entry;
    }
    return found;
  }

  const Written& written(const Entry& entry) {
    std::optional<Written>& known = written_[entry.row - first_];
    return known ? *known : known.emplace(transcripts_.cell(entry.row));
  }

  std::string_view opening() {
    const Entry* source = best(winners_.front(), [](const Entry& one) { return one.position == 0; });
    return source != nullptr ? written(*source).before(0) : "";
  }

  std::string_view closing() {
    const Entry* source = best(winners_.back(), [&](const Entry& one) {
      return one.position + 1 == transcripts_.words(one.row).size();
    });
    if (source == nullptr) source = best(winners_.back(), [](const Entry&) { return true; });
    return written(*source).before(written(*source).words());
  }

  // What goes before winner `at`, whose word is `right`.
  std::string_view between(std::size_t at, const Entry& left, const Entry& right) {
    const std::span<const Entry> earlier = winners_[at - 1].entries;
    const Entry* source = best(winners_[at], [&](const Entry& one) {
      const auto same = std::ranges::lower_bound(earlier, one.row, {}, &Entry::row);
      return same != earlier.end() && same->row == one.row && same->position + 1 == one.position;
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

  const Transcripts& transcripts_;
  std::uint32_t first_;
  std::span<const Slots::Winner> winners_;
  // By row from first_. A merit is higher the fewer edits lead to the result, and then by weight.
  std::vector<std::pair<std::ptrdiff_t, double>> merits_;
  std::vector<std::optional<Written>> written_;
};

}  // namespace

std::optional<std::uint32_t> row_with_words(const Transcripts& transcripts, ItemId item,
                                            Words words, std::span<const double> weights,
                                            Aligner& aligner) {
  constexpr std::size_t kMostComparedSpellings = 8;
  constexpr std::size_t kMostComparedLetters = 2000;
  struct Spelling {
    std::uint32_t row;
    std::uint32_t uses = 0;
    double weight = 0;
  };
  std::vector<Spelling> spellings;
  for (const std::uint32_t row : transcripts.rows().of(item)) {
    if (!std::ranges::equal(transcripts.words(row), words)) continue;
    const auto same = std::ranges::find(spellings, transcripts.cell_id(row), [&](const auto& one) {
      return transcripts.cell_id(one.row);
    });
    Spelling& spelling = same != spellings.end() ? *same : spellings.emplace_back(Spelling{row});
    ++spelling.uses;
    spelling.weight += weights[transcripts.rows().workers[row]];
  }
  if (spellings.empty()) return std::nullopt;
  std::ranges::sort(spellings, [&](const Spelling& left, const Spelling& right) {
    return std::tuple(right.uses, right.weight, transcripts.cell_id(left.row)) <
           std::tuple(left.uses, left.weight, transcripts.cell_id(right.row));
  });
  if (spellings.size() < 3 || spellings[0].uses > spellings[1].uses) return spellings[0].row;

  // No spelling leads, so the most central one by its letters is taken.
  spellings.resize(std::min(spellings.size(), kMostComparedSpellings));
  IdLists letters;
  std::string scratch;
  for (const Spelling& spelling : spellings) {
    append_letters(text_of(transcripts.cell(spelling.row), scratch), kMostComparedLetters,
                   letters.ids);
    letters.end_list();
  }
  std::pair<std::uint32_t, std::size_t> best{~std::uint32_t{0}, 0};
  for (std::size_t one = 0; one < spellings.size(); ++one) {
    std::uint32_t sum = 0;
    for (std::size_t other = 0; other < spellings.size(); ++other) {
      sum += spellings[other].uses * aligner.distance(letters[one], letters[other]);
    }
    best = std::min(best, {sum, one});
  }
  return spellings[best.second].row;
}

std::string compose_text(const Transcripts& transcripts, ItemId item,
                         std::span<const Slots::Winner> winners, std::span<const double> weights) {
  return Composer(transcripts, item, winners, weights).run();
}

}  // namespace crowd::text
