// Word-by-word voting, after Fiscus, A Post-Processing System to Yield Reduced Word Error Rates:
// Recognizer Output Voting Error Reduction (ROVER), 1997. That adds the answers to a network one by
// one. Here all are aligned to one central answer, which is faster.

#include "core/kinds/text/slots.h"

#include <algorithm>
#include <numeric>

namespace crowd::text {
namespace {

// Of a slot's words, and of a gap's phrases, so many are compared with one another.
constexpr std::size_t kMostCompared = 12;

// Calls visit(run) for each run of entries with the same key.
template <class Key, class Visit>
void for_each_run(std::span<Slots::Entry> entries, Key key, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].*key == entries[begin].*key) ++end;
    visit(entries.subspan(begin, end - begin));
  }
}

}  // namespace

std::span<const Place> Slots::align(Words answer, Words pivot, const VotingRule& rule,
                                    std::span<const Rivals> rivals) {
  return rule.reads_spelling ? aligner_.align_by_spelling(answer, pivot, rivals)
                             : aligner_.align(answer, pivot);
}

// The phrases that answers put between two words of the pivot are aligned to a central one.
void Slots::divide_gap(std::span<Entry> gap, const VotingRule& rule) {
  phrases_.clear();
  for_each_run(gap, &Entry::row, [&](std::span<Entry> run) {
    phrases_.push_back(transcripts_.words(run[0].row).subspan(run[0].position, run.size()));
  });
  const auto compared = std::span(phrases_).first(std::min(phrases_.size(), kMostCompared));
  Words centre;
  std::uint32_t least = ~std::uint32_t{0};
  for (const Words phrase : compared) {
    std::uint32_t sum = 0;
    for (const Words other : compared) sum += aligner_.distance(phrase, other);
    if (sum < least || (sum == least && phrase.size() > centre.size())) centre = phrase;
    least = std::min(least, sum);
  }
  auto entry = gap.begin();
  for (const Words phrase : phrases_) {
    // Words beyond the centre's, at one place, take slots in their order.
    std::uint64_t previous = 0;
    for (const Place place : align(phrase, centre, rule, {})) {
      previous = std::max(previous + 1, (std::uint64_t{place} << 16) + 1);
      (entry++)->slot += previous;
    }
  }
  std::ranges::sort(gap, {}, [](const Entry& one) { return std::pair(one.slot, one.row); });
}

// Leaves one choice for each word.
void Slots::merge_choices() {
  std::ranges::sort(choices_, {},
                    [](const Choice& one) { return std::pair(one.word, one.weight); });
  std::size_t last = 0;
  for (const Choice& choice : std::span(choices_).subspan(1)) {
    if (choice.word == choices_[last].word) {
      choices_[last].weight += choice.weight;
    } else {
      choices_[++last] = choice;
    }
  }
  choices_.resize(last + 1);
}

void Slots::decide(std::span<const Entry> slot, double all_silent, const VotingRule& rule) {
  double to_beat = all_silent;
  choices_.clear();
  for (const Entry& entry : slot) {
    const VoteWeights& weights = weights_[entry.row - first_row_];
    to_beat -= weights.silence;
    const bool is_same = !choices_.empty() && choices_.back().word == entry.word;
    (is_same ? choices_.back() : choices_.emplace_back(Choice{entry.word, 0})).weight +=
        weights.word;
  }
  runtime_.poll(16 * slot.size());
  if (choices_.size() > 1) {
    merge_choices();
    const auto place = static_cast<Place>(slot[0].slot >> 32);
    std::ranges::sort(choices_, {}, [&](const Choice& one) {
      return std::tuple(-one.weight, !is_at_word(place) || one.word != pivot_[place / 2], one.word);
    });
    choices_.resize(std::min(choices_.size(), kMostCompared));
  }
  double total = 0;
  for (const Choice& choice : choices_) total += choice.weight;
  Choice best = choices_.front();
  for (const Choice& choice : choices_) {
    if (choice.weight + (rule.near_word_share * (total - choice.weight)) <= best.weight) break;
    double score = choice.weight;
    for (const Choice& other : choices_) {
      if (other.word == choice.word) continue;
      score +=
          rule.near_word_share * other.weight * (1 - aligner_.unlikeness(choice.word, other.word));
    }
    if (score > best.weight + 1e-9) best = {choice.word, score};
  }
  if (best.weight > to_beat - 1e-9) winners_.push_back({slot, best.word});
}

std::span<const Slots::Winner> Slots::vote(ItemId item, Words pivot,
                                           std::span<const VoteWeights> weights,
                                           const VotingRule& rule) {
  first_row_ = transcripts_.rows().starts[item];
  pivot_ = pivot;
  weights_ = weights;
  unsorted_.clear();
  rivals_.assign(pivot.size(), {});
  ends_.assign((2 * pivot.size()) + 2, 0);
  double all_silent = 0;
  for (const std::uint32_t row : transcripts_.rows().of(item)) {
    all_silent += weights[row - first_row_].silence;
    const Words words = transcripts_.words(row);
    if (unsorted_.size() + words.size() > unsorted_.capacity()) {
      runtime_.require_memory(4.0 * sizeof(Entry) * static_cast<double>(unsorted_.size()),
                              "the words of one item");
    }
    std::uint32_t position = 0;
    for (const Place place : align(words, pivot, rule, rivals_)) {
      if (is_at_word(place) && words[position] != pivot[place / 2])
        rivals_[place / 2].add(words[position]);
      unsorted_.push_back({std::uint64_t{place} << 32, row, position, words[position]});
      ++ends_[place + 1];
      ++position;
    }
  }
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  entries_.resize(unsorted_.size());
  for (const Entry& entry : unsorted_) {
    runtime_.poll(1);
    entries_[ends_[static_cast<std::size_t>(entry.slot >> 32)]++] = entry;
  }
  winners_.clear();
  for_each_run(entries_, &Entry::slot, [&](std::span<Entry> at_place) {
    if (!is_at_word(static_cast<Place>(at_place[0].slot >> 32))) divide_gap(at_place, rule);
    for_each_run(at_place, &Entry::slot,
                 [&](std::span<const Entry> slot) { decide(slot, all_silent, rule); });
  });
  return winners_;
}

}  // namespace crowd::text
