#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/kinds/common/answers.h"

namespace crowd::text {

// Alignment costs the product of two texts' lengths. This is about two hours of speech.
constexpr std::size_t kMostWords = 20'000;
constexpr std::size_t kMostBytes = 1'000'000;
constexpr std::size_t kMostAnswers = 10'000;  // On one item.

using WordId = std::uint32_t;
using Words = std::span<const WordId>;

inline std::uint64_t hash_of(Words words) {
  std::uint64_t hash = 0;
  for (const WordId word : words) hash = mix_bits(hash + word + 1);
  return hash;
}

// Many lists of ids in one array.
struct IdLists {
  std::vector<std::uint32_t> ids;
  std::vector<std::size_t> starts{0};

  void end_list() { starts.push_back(ids.size()); }
  Words operator[](std::size_t list) const {
    return Words(ids).subspan(starts[list], starts[list + 1] - starts[list]);
  }
};

// The answers as lists of words. A row is one of Answers::rows.
class Transcripts {
 public:
  // Throws if a limit is passed, and adds what else is wrong to the answers' problems.
  Transcripts(Answers& answers, Runtime& runtime);

  const Answers& answers() const { return answers_; }
  const AnswerRows& rows() const { return answers_.rows; }
  ItemId items() const { return static_cast<ItemId>(answers_.items.size()); }

  Words words(std::uint32_t row) const { return words_[row]; }
  NameId cell_id(std::uint32_t row) const { return rows().names[0][row]; }
  Value cell(std::uint32_t row) const { return answers_.dictionaries[0][cell_id(row)]; }
  // The code points of a word's key.
  Words letters(WordId word) const { return letters_[word]; }

  bool has_gold(ItemId item) const { return answers_.gold.has(item); }
  Words gold_words(ItemId item) const { return words_[rows().size() + answers_.gold.starts[item]]; }
  Value gold_cell(ItemId item) const {
    return answers_.dictionaries[0][answers_.gold.names[0][answers_.gold.starts[item]]];
  }

  // Whether two people answered it.
  bool is_shared(ItemId item) const;

 private:
  void split_all(Runtime& runtime);

  const Answers& answers_;
  IdLists words_;  // Of the rows, and then of the gold's rows.
  IdLists letters_;
};

// A cell as text. It may point into `scratch`.
std::string_view text_of(const Value& cell, std::string& scratch);

}  // namespace crowd::text
