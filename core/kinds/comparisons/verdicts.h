#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/kinds/common/answers.h"

// Pairwise comparisons, read and checked.
namespace crowd::comparisons {

using ContenderId = NameId;

// The places of the fields in the source and in gold verdicts, and then in gold scores.
constexpr std::size_t kLeftField = 0, kRightField = 1, kWinnerField = 2;
constexpr std::size_t kContenderField = 0, kScoreField = 1, kPoolField = 2;
constexpr std::size_t kGoldVerdictsForm = 0;

enum class Outcome : std::uint8_t { right, tie, left, none };

constexpr double left_share(Outcome outcome) { return 0.5 * static_cast<int>(outcome); }
constexpr bool is_decisive(Outcome outcome) {
  return outcome == Outcome::left || outcome == Outcome::right;
}
// With the sides swapped.
constexpr Outcome mirrored(Outcome outcome) {
  if (outcome == Outcome::none) return outcome;
  return static_cast<Outcome>(2 - static_cast<int>(outcome));
}

struct Pair {
  ContenderId left;
  ContenderId right;
};

struct Verdict {
  std::uint32_t pair;
  WorkerId judge;
  float weight;  // Below 1 where the judge saw the pair on this prompt in both orders.
  Outcome outcome;
  Outcome known = Outcome::none;  // What the gold verdicts say.
};

struct Record {
  std::uint32_t wins = 0;
  std::uint32_t losses = 0;
  std::uint32_t ties = 0;

  std::uint32_t size() const { return wins + losses + ties; }
  // For the contender on the left.
  void add(Outcome outcome) {
    wins += static_cast<std::uint32_t>(outcome == Outcome::left);
    losses += static_cast<std::uint32_t>(outcome == Outcome::right);
    ties += static_cast<std::uint32_t>(outcome == Outcome::tie);
  }
};

// A judge's pairs of verdicts that differ only in the order of the sides.
struct Swaps {
  std::uint32_t count = 0;
  double flips = 0;
};

// Contenders that are linked by comparisons. The largest pool is the first.
struct Pools {
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};  // For one without a verdict.

  std::vector<std::vector<ContenderId>> members;
  std::vector<std::uint32_t> of;     // By contender.
  std::vector<std::uint32_t> place;  // By contender: its index among the members.
};

enum class Sides : std::uint8_t {
  varied,
  fixed,      // One order of the contenders says which of any two is on the left.
  by_winner,  // The table lists the winner first, or last.
};

struct Comparisons {
  explicit Comparisons(const Answers& read) : answers(read) {}

  const ValueList& names() const { return answers.dictionaries[0]; }
  std::size_t judges() const { return answers.workers.size(); }
  std::span<const Verdict> on(ItemId item) const {
    return std::span(verdicts).subspan(starts[item], starts[item + 1] - starts[item]);
  }
  bool is_prompt(ItemId item) const { return !answers.items[item].is_null(); }
  bool has_two_contenders() const {
    return pools.members.size() == 1 && pools.members.front().size() == 2;
  }
  bool has_gold_scores() const {
    return answers.gold.size() > 0 && answers.gold_form != kGoldVerdictsForm;
  }

  const Answers& answers;
  std::vector<Pair> pairs;        // Each ordered pair once. Those that only the gold has come last.
  std::vector<Verdict> verdicts;  // By item, judge, left and right.
  std::vector<std::uint32_t> starts;
  std::vector<Verdict> gold_verdicts;  // Their judge is judges().
  std::vector<Record> records;         // By contender.
  std::vector<Swaps> swaps;            // By judge.
  Pools pools;
  Sides sides = Sides::varied;
};

// Adds what is wrong to the problems of `answers`, which must outlive the result.
Comparisons read_comparisons(Answers& answers, const Options& options, Runtime& runtime);

}  // namespace crowd::comparisons
