#pragma once

#include <vector>

#include "core/kinds/text/alignment.h"

namespace crowd::text {

// What an answer's vote counts for in a slot.
struct VoteWeights {
  double word = 1;     // For the word that it gives.
  double silence = 1;  // For an empty slot, if it gives none.
};

struct VotingRule {
  bool reads_spelling = false;  // Whether words are aligned by their letters too.
  double near_word_share = 0;   // Of a word's weight, which goes to words spelled almost like it.
};

// One item's answers side by side, in slots that hold at most one word of each.
class Slots {
 public:
  struct Entry {
    std::uint64_t slot;  // Its place against the pivot, and then its place within a gap.
    std::uint32_t row;
    std::uint32_t position;  // In the row's words.
    WordId word;
  };
  // A slot that a word has won.
  struct Winner {
    std::span<const Entry> entries;  // By row.
    WordId word;
  };

  Slots(const Transcripts& transcripts, Aligner& aligner, Runtime& runtime)
      : transcripts_(transcripts), aligner_(aligner), runtime_(runtime) {}

  // Aligns the item's answers to the pivot, and votes. `weights` has one for each of them. A tie
  // goes to a word, and to the pivot's. The result lasts until the next call.
  std::span<const Winner> vote(ItemId item, Words pivot, std::span<const VoteWeights> weights,
                               const VotingRule& rule);

 private:
  struct Choice {
    WordId word;
    double weight;
  };

  std::span<const Place> align(Words answer, Words pivot, const VotingRule& rule,
                               std::span<const Rivals> rivals);
  void divide_gap(std::span<Entry> gap, const VotingRule& rule);
  void merge_choices();
  void decide(std::span<const Entry> slot, double all_silent, const VotingRule& rule);

  const Transcripts& transcripts_;
  Aligner& aligner_;
  Runtime& runtime_;
  std::uint32_t first_row_ = 0;
  Words pivot_;
  std::span<const VoteWeights> weights_;
  std::vector<Entry> unsorted_, entries_;
  std::vector<std::size_t> ends_;
  std::vector<Rivals> rivals_;
  std::vector<Words> phrases_;
  std::vector<Choice> choices_;
  std::vector<Winner> winners_;
};

}  // namespace crowd::text
