#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/kinds/text/transcripts.h"

namespace crowd::text {

// Where a word of an answer stands against a pivot: 2p + 1 at its word p, and 2p just before that.
using Place = std::uint32_t;

constexpr bool is_at_word(Place place) { return place % 2 == 1; }

// Other words that answers have put against one word of a pivot.
class Rivals {
 public:
  bool has(WordId word) const {
    return std::ranges::count(std::span(words_).first(count_), word) > 0;
  }
  void add(WordId word) {
    if (count_ < words_.size() && !has(word)) words_[count_++] = word;
  }

 private:
  std::array<WordId, 7> words_{};
  std::uint32_t count_ = 0;
};

// How an answer differs from a reference. Shares of the blame make these fractions.
struct Edits {
  float changed = 0;
  float dropped = 0;
  float added = 0;
  float length = 0;  // Of the reference.

  float total() const { return changed + dropped + added; }
  float longer_length() const { return length + std::max(0.0F, added - dropped); }
};

// Edit distances and alignments. It holds scratch space, so each thread needs its own.
class Aligner {
 public:
  Aligner(const Transcripts& transcripts, Runtime& runtime)
      : transcripts_(transcripts), runtime_(runtime) {}

  std::uint32_t distance(Words one, Words other);
  // The distance over the longer length; 0 for two empty lists.
  double relative_distance(Words one, Words other);
  // The same for the letters of two words.
  double unlikeness(WordId one, WordId other);

  // A place for each word of the answer, with the fewest edits. It lasts until the next alignment.
  std::span<const Place> align(Words answer, Words pivot);
  // The same, but where the two differ, words that are spelled alike face each other, and a word
  // is drawn to where it is a rival already. `rivals` is empty, or by word of the pivot.
  std::span<const Place> align_by_spelling(Words answer, Words pivot,
                                           std::span<const Rivals> rivals = {});
  Edits edits(Words answer, Words reference);

 private:
  // Where, among 64 ids of a list, each one occurs.
  class Positions {
   public:
    void set(Words block);
    std::uint64_t of(std::uint32_t id) const { return masks_[slot_of(id)]; }

   private:
    std::uint8_t slot_of(std::uint32_t id) const;

    std::array<std::uint32_t, 256> ids_{};
    std::array<std::uint64_t, 256> masks_{};
    std::array<std::uint8_t, 64> used_{};
    std::size_t count_ = 0;
  };

  // For 64 cells of a column, whether each is one more than the cell above it, and to its left.
  struct Rises {
    std::uint64_t down;
    std::uint64_t across;
  };

  std::uint32_t fill_table(Words down, Words across, Rises* rises);
  void realign(Words answer, Words pivot, std::size_t answer_at, std::size_t pivot_at,
               std::span<const Rivals> rivals);

  const Transcripts& transcripts_;
  Runtime& runtime_;
  Positions positions_;
  std::vector<int> carries_;
  std::vector<Rises> rises_;
  std::vector<Place> places_;
  std::vector<double> costs_;
};

// Calls body(begin, end, aligner) on ranges of the items, in parallel.
template <class Body>
void align_in_parallel(const Transcripts& transcripts, Runtime& runtime, const Body& body) {
  constexpr std::size_t kItemsPerTask = 64;
  runtime.parallel_chunks(transcripts.items(), kItemsPerTask,
                          [&](std::size_t begin, std::size_t end) {
                            Aligner aligner(transcripts, runtime);
                            body(static_cast<ItemId>(begin), static_cast<ItemId>(end), aligner);
                          });
}

}  // namespace crowd::text
