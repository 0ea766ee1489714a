#pragma once

#include <vector>

#include "core/kinds/text/alignment.h"

namespace crowd::text {

// What a worker's vote counts for in a slot.
struct VoteWeights {
  double word = 1;       // For the word that it gives.
  double silence = 1;    // For an empty slot, if it gives none.
  double invention = 0;  // For an empty slot, although it gives one. It is mostly negative.
};

struct VotingRule {
  std::span<const VoteWeights> weights;  // By worker.
  bool reads_spelling = false;           // Whether words are aligned by their letters too.
  double near_word_share = 0;  // Of a word's weight, which goes to words spelled almost like it.
  double word_handicap = 0;    // What any word must gain over emptiness.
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

  // Aligns the item's answers to the pivot, and votes. The result lasts until the next call.
  std::span<const Winner> vote(ItemId item, Words pivot, const VotingRule& rule);

 private:
  struct Choice {
    WordId word;
    double weight;
  };

  std::span<const Place> align(Words answer, Words pivot, const VotingRule& rule);
  void divide_gap(std::span<Entry> gap, const VotingRule& rule);
  void decide(std::span<const Entry> slot, double all_silent, const VotingRule& rule);

  const Transcripts& transcripts_;
  Aligner& aligner_;
  Runtime& runtime_;
  ItemId item_ = 0;
  std::vector<Entry> unsorted_, entries_;
  std::vector<std::size_t> ends_;
  std::vector<Words> phrases_;
  std::vector<Choice> choices_;
  std::vector<Winner> winners_;
};

}  // namespace crowd::text
