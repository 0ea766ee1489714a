// A weighted vote, word by word. From each item's medoid, twice:
//
// 1. A worker's rates of changed, dropped and added words, s, d and i, are counted against the
//    current results, and pulled towards the crowd's.
// 2. The answers are aligned to the result, at first to the weighted medoid. In each slot a word
//    scores -ln(s + d + i) for each worker who gives it, and a part of that for each who gives one
//    spelled like it. Emptiness scores -0.75 ln((s + i) / 2 + 2 d) for each who gives none, so the
//    silence of a worker who skips much counts for little.
//
// Paraphrases are not one truth with independent errors. The further apart the crowd's answers are,
// the more the rates come from the distances between answers, and the less a word is favoured over
// emptiness. The vote then seeks the text with the least weighted distance to all answers. That
// gains on average but may read badly, so on a few items it must not put two words side by side
// that no answer does.
//
// The voting is from Fiscus, A Post-Processing System to Yield Reduced Word Error Rates, 1997,
// which weighs all alike. The weights are this project's own.

#include "core/kinds/text/estimator.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/kinds/text/paraphrases.h"
#include "core/kinds/text/spelling.h"

namespace crowd::text {
namespace {

constexpr int kVotingRounds = 2;
constexpr double kNearWordShare = 0.3;
// Answers align better to a whole text than to a fragment, so the first pivot leans to the longer.
constexpr double kPivotSurplusCost = 0.5;
constexpr double kSilenceShare = 0.75;
// Among four paraphrases or more, the leading word of a slot owes some of its lead to luck.
constexpr double kLooseSilenceShare = 1.15;

double weight_of(double rate) { return -std::log(std::clamp(rate, 0.001, 0.99)); }

class Procedure {
 public:
  Procedure(const Transcripts& transcripts, bool pins_gold, Runtime& runtime)
      : transcripts_(transcripts),
        rows_(transcripts.rows()),
        pins_gold_(pins_gold),
        runtime_(runtime),
        medoids_(transcripts, runtime) {
    fit_.items.resize(transcripts.items());
    fit_.words.resize(transcripts.items());
    fit_.weights.assign(transcripts.answers().workers.size(), 1);
    silences_ = fit_.weights;
  }

  TextFit run(Method method) && {
    take_medoids();
    if (method == Method::rover) vote({}, true);
    const bool learns = method == Method::automatic || method == Method::weighted_medoid;
    for (; learns && fit_.rounds < kVotingRounds; ++fit_.rounds) {
      weigh_workers();
      if (method == Method::weighted_medoid) {
        take_medoids();
        continue;
      }
      vote({.reads_spelling = true, .near_word_share = (1 - looseness_) * kNearWordShare},
           fit_.rounds + 1 == kVotingRounds);
    }
    align_in_parallel(transcripts_, runtime_, [&](ItemId begin, ItemId end, Aligner& aligner) {
      for (ItemId item = begin; item < end; ++item) finish(item, aligner);
    });
    return std::move(fit_);
  }

 private:
  bool is_pinned(ItemId item) const { return pins_gold_ && transcripts_.has_gold(item); }

  void take_medoid(ItemId item) {
    const Words words = is_pinned(item) ? transcripts_.gold_words(item)
                                        : transcripts_.words(medoids_.of(item, fit_.weights));
    fit_.words[item].assign(words.begin(), words.end());
  }

  void take_medoids() {
    for (ItemId item = 0; item < transcripts_.items(); ++item) {
      runtime_.poll(64 * rows_.of(item).size());
      if (is_pinned(item) || rows_.has(item)) take_medoid(item);
    }
  }

  void weigh_workers() {
    const WorkerErrors errors = count_errors(transcripts_, fit_.words, pins_gold_, runtime_);
    if (fit_.rounds == 0) {
      looseness_ = measure_looseness(transcripts_, errors.of_row, pins_gold_, runtime_);
      fit_.has_paraphrases = looseness_ > 0.5;
      loose_rates_ = looseness_ > 0 ? rates_from_distances(transcripts_, medoids_, errors.of_row,
                                                           pins_gold_, runtime_)
                                    : std::vector<double>(fit_.weights.size());
    }
    for (std::size_t worker = 0; worker < silences_.size(); ++worker) {
      runtime_.poll(64);
      const ErrorRates& rates = errors.rates[worker];
      const double loose = weight_of(loose_rates_[worker]);
      const double silence = weight_of(((rates.changed + rates.added) / 2) + (2 * rates.dropped));
      fit_.weights[worker] = std::lerp(weight_of(rates.total()), loose, looseness_);
      silences_[worker] = std::lerp(kSilenceShare * silence, loose, looseness_);
    }
  }

  bool is_written(ItemId item, Words words) const {
    return std::ranges::any_of(rows_.of(item), [&](std::uint32_t row) {
      return std::ranges::equal(transcripts_.words(row), words);
    });
  }

  // Whether two neighbours among the words, or the first or the last, stand so in no answer.
  bool has_new_join(ItemId item, Words words) const {
    const auto joins_of = [](Words text) {
      constexpr WordId kEdge = ~WordId{0};
      std::vector<std::pair<WordId, WordId>> joins;
      for (std::size_t at = 0; at <= text.size(); ++at) {
        joins.emplace_back(at > 0 ? text[at - 1] : kEdge, at < text.size() ? text[at] : kEdge);
      }
      return joins;
    };
    const auto joins = joins_of(words);
    std::set unseen(joins.begin(), joins.end());
    for (const std::uint32_t row : rows_.of(item)) {
      runtime_.poll(32 * transcripts_.words(row).size());
      for (const auto& join : joins_of(transcripts_.words(row))) unseen.erase(join);
    }
    return !unseen.empty();
  }

  void vote_on(ItemId item, const VotingRule& rule, bool is_last, Slots& slots) {
    const auto own = rows_.of(item);
    const double silence_share = own.size() > 3 ? std::lerp(1, kLooseSilenceShare, looseness_) : 1;
    std::vector<VoteWeights> weights;
    weights.reserve(own.size());
    for (const std::uint32_t row : own) {
      const WorkerId worker = rows_.workers[row];
      weights.push_back({fit_.weights[worker], silence_share * silences_[worker]});
    }
    const Words pivot =
        fit_.rounds > 0 ? Words(fit_.words[item])
                        : transcripts_.words(medoids_.of(item, fit_.weights, kPivotSurplusCost));
    const auto winners = slots.vote(item, pivot, weights, rule);
    std::vector<WordId> words(winners.size());
    std::ranges::transform(winners, words.begin(), &Slots::Winner::word);
    if (!is_written(item, words)) {
      const bool keeps_to_joins =
          is_last && fit_.has_paraphrases && transcripts_.items() < kFewItems;
      if (words.empty() || (keeps_to_joins && has_new_join(item, words))) {
        take_medoid(item);
        return;
      }
      if (is_last) {
        fit_.items[item].text =
            OwnedValue(compose_text(transcripts_, item, winners, fit_.weights, runtime_));
        fit_.items[item].is_composed = true;
      }
    }
    fit_.words[item] = std::move(words);
  }

  // Two answers can outvote no word of each other's, so the better worker's is taken whole.
  void vote(const VotingRule& rule, bool is_last) {
    align_in_parallel(transcripts_, runtime_, [&](ItemId begin, ItemId end, Aligner& aligner) {
      Slots slots(transcripts_, aligner, runtime_);
      for (ItemId item = begin; item < end; ++item) {
        if (is_pinned(item) || !rows_.has(item)) continue;
        rows_.of(item).size() > 2 ? vote_on(item, rule, is_last, slots) : take_medoid(item);
      }
    });
  }

  void finish(ItemId item, Aligner& aligner) {
    ItemText& result = fit_.items[item];
    const Words words = fit_.words[item];
    double total = 0;
    for (const std::uint32_t row : rows_.of(item)) {
      const double apart = aligner.relative_distance(words, transcripts_.words(row));
      const double weight = fit_.weights[rows_.workers[row]];
      result.agreeing += apart == 0 ? 1 : 0;
      result.support += weight * (1 - apart);
      total += weight;
    }
    result.support = is_pinned(item) || total == 0 ? 1 : result.support / total;
    if (is_pinned(item)) {
      result.text = OwnedValue(transcripts_.gold_cell(item));
    } else if (const auto row = row_with_words(transcripts_, item, words, fit_.weights, aligner)) {
      result.text = OwnedValue(transcripts_.cell(*row));
    }
  }

  const Transcripts& transcripts_;
  const AnswerRows& rows_;
  bool pins_gold_;
  Runtime& runtime_;
  Medoids medoids_;
  TextFit fit_;
  std::vector<double> silences_;  // By worker, as are the rates.
  std::vector<double> loose_rates_;
  double looseness_ = 0;
};

}  // namespace

TextFit fit_texts(const Transcripts& transcripts, Method method, bool pins_gold, Runtime& runtime) {
  return Procedure(transcripts, pins_gold, runtime).run(method);
}

}  // namespace crowd::text
